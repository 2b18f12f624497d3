#!/bin/sh
# Runs a hook if Somtum is installed. If it is not, says so at the start and blocks nothing.
if command -v somtum >/dev/null 2>&1; then
    somtum hook "$1"
elif [ "$1" = session_start ]; then
    echo '{"systemMessage": "The Somtum plugin needs its program. In a clone of the Somtum repository, run: pipx install ."}'
fi
exit 0
