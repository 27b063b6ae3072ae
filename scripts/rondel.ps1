# Runs `rondel` from this checkout, and installs it first if need be.
# If $input were named outright, `powershell -File` would wait for the end of standard input.
$piped = if ($MyInvocation.ExpectingInput) { Get-Variable input -ValueOnly }
& "$PSScriptRoot/launch.ps1" rondel $args $piped
exit $LASTEXITCODE
