"""The `escapes` program, run as users run it."""

import json
import os
import subprocess


def user_environment(**extra):
    return {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | extra


def escapes(folder, *args, expect=0, env=None, program="escapes"):
    done = subprocess.run(
        [program, *map(str, args)],
        cwd=folder,
        env=user_environment(**env or {}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def rows(folder, sql):
    return json.loads(escapes(folder, "query", sql, "--json").stdout)
