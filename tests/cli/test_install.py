"""What `cmake --install` and the Debian package put on a user's machine."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import FIXTURES, NNLENS, ROOT, SANITIZED, CliTest

BUILD = Path(NNLENS).parent
MODEL = FIXTURES / "keras" / "cnn.h5"


def output_of(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, encoding="utf-8",
                          check=True, **options).stdout


@unittest.skipIf(SANITIZED, "sanitized builds are not installed")
class InstallTest(CliTest):
    def install(self):
        output_of("cmake", "--install", BUILD, "--prefix", self.tmp)

    def test_the_example_builds_against_the_installed_library(self):
        self.install()
        library = next(self.tmp.rglob("libnnlens.so")).parent
        env = {**os.environ, "PKG_CONFIG_PATH": library / "pkgconfig", "LD_LIBRARY_PATH": library}
        flags = output_of("pkg-config", "--cflags", "--libs", "nnlens", env=env).split()
        output_of("cc", "-std=c11", "-Wall", "-Werror", ROOT / "examples" / "list_tensors.c",
                  *flags, "-o", self.tmp / "example")
        listed = output_of(self.tmp / "example", MODEL, env=env)
        dump = self.dump(MODEL)
        kernel = dump.weights("conv")["kernel"]
        self.assertIn(f"{dump['parameters']} parameters", listed)
        self.assertIn(f"{kernel['name']}: float32, starts with {kernel['head'][0]:g}", listed)

    def test_the_library_exports_only_its_api(self):
        symbols = output_of("nm", "-D", "--defined-only", "-j", BUILD / "libnnlens.so").split()
        self.assertIn("nnl_open", symbols)
        self.assertEqual([name for name in symbols if not name.startswith("nnl_")], [])

    def test_bash_completes_commands_and_options(self):
        self.install()
        script = self.tmp / "share" / "bash-completion" / "completions" / "nnlens"
        for line, completed in [("inf", "info"), ("info --js", "--json"), ("--por", "--port")]:
            found = output_of("bash", "-c", f'. "$0"; COMP_WORDS=(nnlens {line}); '
                              f'COMP_CWORD={len(line.split())}; _nnlens; echo "${{COMPREPLY[@]}}"',
                              script, cwd=self.tmp)
            self.assertEqual(found.strip(), completed)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "not a Debian system")
    def test_the_package_has_its_files_and_dependencies(self):
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.tmp)
        package = next(self.tmp.glob("nnlens_*.deb"))
        depends = output_of("dpkg-deb", "--field", package, "Depends")
        for library in ["libarchive", "libcairo2", "libjson-c", "libmicrohttpd"]:
            self.assertIn(library, depends)
        output_of("dpkg-deb", "--extract", package, self.tmp / "root")
        usr = self.tmp / "root" / "usr"
        self.assertIn("Conv2D", output_of(usr / "bin" / "nnlens", "info", MODEL))
        self.assertIn(".SS nnlens render", (usr / "share/man/man1/nnlens.1").read_text())
        self.assertIn("--expand[", (usr / "share/zsh/vendor-completions/_nnlens").read_text())


if __name__ == "__main__":
    unittest.main()
