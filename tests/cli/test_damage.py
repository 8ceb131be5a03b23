"""A short seeded pass of cuts and byte changes over the fixtures."""

import subprocess
import sys
import unittest

from support import FIXTURES, NNLENS, ROOT, SANITIZED, CliTest


class DamageTest(CliTest):
    def damage(self, program, folder, *options):
        return subprocess.run([sys.executable, "-B", ROOT / "fuzz" / "damage.py", program, folder,
                               *options], capture_output=True, encoding="utf-8", check=False)

    def test_damaged_fixtures_open_or_are_refused(self):
        run = self.damage(NNLENS, FIXTURES, "--copies", "120" if SANITIZED else "300")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\d+ opened with warnings, \d+ refused")

    def test_bad_endings_are_reported(self):
        for script, report in [("kill -SEGV $$", "status -11"),
                               ("exec sleep 60", "hangs"),
                               ("echo 'a.c:1:2: runtime error' >&2; exit 1", "runtime error"),
                               ("exit 2", "status 2"),
                               ("printf 'nnlens: a\\nnnlens: b\\n' >&2; exit 2", "status 2"),
                               ("echo '{'", "Expecting")]:
            with self.subTest(script):
                program = self.write("program", f"#!/bin/sh\n{script}\n")
                program.chmod(0o700)
                run = self.damage(program, FIXTURES / "uff", "--copies", "1", "--timeout",
                                  "0.2" if report == "hangs" else "60")
                self.assertEqual(run.returncode, 1)
                self.assertIn(report, run.stdout)


if __name__ == "__main__":
    unittest.main()
