# Runs the tests, and installs what they need first. Arguments go to pytest.
& "$PSScriptRoot/launch.ps1" test $args
exit $LASTEXITCODE
