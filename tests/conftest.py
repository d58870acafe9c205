import os
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
os.environ["PATH"] = os.pathsep.join(
    [str(Path(sys.executable).parent), str(ROOT / ".tools/node_modules/.bin"), os.environ["PATH"]]
)
