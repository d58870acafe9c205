"""Python, with ruff."""

from pathlib import Path

from escapes.arms.programs import Program
from escapes.arms.static.analyser import Analyser

# Code that raises, or can't do what it says, whenever it is reached.
_WRONG = """
    B002 B003 B015 B016 B025 B029 B030 B032 B035 F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 F601
    F602 F621 F622 F631 F632 F633 F634 F701 F702 F704 F706 F707 F821 F822 F823 F901 PLE0100 PLE0101 PLE0115
    PLE0117 PLE0118 PLE0237 PLE0241 PLE0302 PLE0303 PLE0304 PLE0305 PLE0307 PLE0308 PLE0309 PLE0604 PLE0605
    PLE0643 PLE1132 PLE1142 PLE1205 PLE1206 PLE1300 PLE1307 PLE1507 PLE1700 PLW0129 PLW0133 PLW0177 PLW0245
    PLW0711 PLW1501 PLW2101 RUF016 RUF026 RUF034 RUF060 ASYNC105 SIM220 SIM221
"""
# Code that often does not do what its author meant.
_SUSPECT = """
    B004 B005 B006 B008 B012 B018 B019 B020 B023 B031 B034 B039 F402 F504 F522 F523 F811 F841 ISC004 PLE0704
    PLE1310 PLR0124 PLR1704 PLW0127 PLW0128 PLW1507 PLW1508 PIE794 PIE796 RUF006 RUF008 RUF009 RUF018 RUF024
    RUF032 W605 ASYNC100 ASYNC210 ASYNC221 ASYNC251 YTT101 YTT103 YTT201 YTT203 YTT204 YTT301 YTT302 YTT303
"""


def _find() -> Program | None:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    try:
        return Program.of_file(Path(find_ruff_bin()), "ruff")
    except FileNotFoundError:
        return None


RUFF = Analyser(
    name="ruff",
    suffixes=(".py",),
    find=_find,
    remedy="pip install ruff",
    # The newest target knows every built-in name and all syntax.
    arguments="check --isolated --no-cache --no-respect-gitignore --ignore-noqa --config 'exclude = []' "
    f"--target-version py314 --output-format sarif --select {','.join((_WRONG + _SUSPECT).split())} .",
    tiers=(tuple(_WRONG.split()), tuple(_SUSPECT.split())),
)
