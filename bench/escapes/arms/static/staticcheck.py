"""Go, with staticcheck."""

from collections.abc import Set

from escapes.arms.programs import find_program
from escapes.arms.static.analyser import Analyser, hit, json_lines
from escapes.records.findings import Finding

# Code that panics, or can't do what it says, whenever it is reached.
_WRONG = """
    SA1000 SA1001 SA1002 SA1003 SA1005 SA1007 SA1010 SA1011 SA1013 SA1014 SA1016 SA1018 SA1020 SA1026 SA1028
    SA1030 SA1031 SA1032 SA2003 SA4000 SA4003 SA4012 SA4014 SA4020 SA4022 SA4023 SA4024 SA4025 SA4027 SA4028
    SA4029 SA4030 SA4032 SA5000 SA5003 SA5007 SA5009 SA5010 SA5012
"""
# Code that often does not do what its author meant.
_SUSPECT = """
    SA1004 SA1006 SA1008 SA1017 SA1021 SA1023 SA1024 SA1025 SA1027 SA2000 SA2001 SA4004 SA4005 SA4006 SA4008
    SA4009 SA4010 SA4011 SA4015 SA4017 SA4018 SA4031 SA5001 SA5002 SA5004 SA5005 SA5008 SA9001 SA9002 SA9005
    SA9006 SA9007 SA9008 SA9010
"""


def _read(output: str, files: Set[str]) -> list[Finding]:
    return [
        hit(each["code"], each["message"], each["location"]["file"], each["location"]["line"])
        for each in json_lines(output)
    ]


STATICCHECK = Analyser(
    name="staticcheck",
    suffixes=(".go",),
    find=lambda: find_program("staticcheck"),
    remedy="go install honnef.co/go/tools/cmd/staticcheck@latest",
    arguments=f"-f json -tests=false -checks {','.join((_WRONG + _SUSPECT).split())} ./...",
    tiers=(tuple(_WRONG.split()), tuple(_SUSPECT.split())),
    read=_read,
    prelude="git ls-files -z '*staticcheck.conf' | xargs -0r rm -f; "
    "git grep -lz '//lint:' -- '*.go' | xargs -0r sed -i 's|//lint:|// lint |'",
    manifest="go.mod",
)
