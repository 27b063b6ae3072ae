# Finds a Python for launch.py, in Windows PowerShell 5.1 or any later one.
param([string] $Verb, [object[]] $Arguments = @(), $Piped)

$ErrorActionPreference = 'Continue'  # Or 5.1 would stop at the first line on standard error.
$PSNativeCommandUseErrorActionPreference = $false

# PowerShell has read a,b as a list. They go as one word, since 5.1 drops quotes and empty arguments.
$words = @($Verb) + @($Arguments | ForEach-Object { $_ -join ',' })
$encoded = [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($words -join "`0"))

$names = "$PSScriptRoot/../.venv/Scripts/python.exe", $env:PYTHON, 'python', 'py', 'python3',
    'python3.15', 'python3.14', 'python3.13', 'python3.12', 'python3.11'
foreach ($python in $names -ne $null) {
    # Each is tried, since Windows has a `python` that only points to the Microsoft Store.
    try { & $python -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null } catch { continue }
    if ($LASTEXITCODE -ne 0) { continue }
    $before = $global:OutputEncoding  # By default, 5.1 pipes only ASCII.
    try {
        $global:OutputEncoding = [Text.UTF8Encoding]::new($false)
        if ($null -eq $Piped) { & $python "$PSScriptRoot/launch.py" --encoded $encoded }
        else { $Piped | & $python "$PSScriptRoot/launch.py" --encoded $encoded }
    } finally { $global:OutputEncoding = $before }
    exit $LASTEXITCODE
}
[Console]::Error.WriteLine(@'
Rondel needs Python 3.11 or newer. Install it with `winget install Python.Python.3.13`, or from
https://www.python.org/downloads/, and open a new terminal. If you have it, set $env:PYTHON to its path.
'@)
exit 1
