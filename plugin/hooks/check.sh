#!/bin/sh
# Says so if Somtum is not installed. The hooks do not go through a script, since Windows may have no sh.
if ! command -v somtum >/dev/null 2>&1; then
    echo '{"systemMessage": "The Somtum plugin needs its program. In a clone of the Somtum repository, run: pipx install ."}'
fi
