import subprocess
import sys


def test_asking_does_not_load_tree_sitter():
    code = "import sys, enforcer.check; sys.exit('tree_sitter' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
