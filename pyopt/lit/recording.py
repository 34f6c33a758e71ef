"""Runs one test through lit, to see what its RUN lines give to FileCheck."""

from __future__ import annotations

import inspect
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import lit.discovery
import lit.formats
import lit.Test
import lit.TestRunner
from lit.LitConfig import LitConfig
from lit.TestingConfig import TestingConfig

from pyopt.lit.check_lines import CheckError
from pyopt.lit.checker import CheckerOptions
from pyopt.lit.commands import starting_commands_with
from pyopt.lit.patterns import Run
from pyopt.lit.suite import llvm_filecheck, programs_folder, set_up
from pyopt.support.text import from_bytes

_CHECKER = re.compile(r"[Ff]ile[Cc]heck(-\d+)?")


class UnsupportedError(Exception):
    """lit would not run the test here."""


class LitTest:
    """A file in its suite. One that lies in none gets a suite with pyopt's programs, which works in `scratch`."""

    def __init__(self, path: str, scratch: str, parameters: dict[str, str], plugins: list[str]) -> None:
        """Each of pyopt's programs that it runs also loads `plugins`."""
        self._plugin_flags = [f"--load-dialect-plugin={plugin}" for plugin in plugins]
        self._path = Path(path).absolute()
        self._lit = _lit_config(parameters)
        suite, place = lit.discovery.getTestSuite(path, self._lit, {})
        if suite is None or not self._is_at(suite.getSourcePath(place)):
            config = TestingConfig.fromdefaults(self._lit)
            config.environment = dict(os.environ)
            set_up(config)
            suite, place = lit.Test.TestSuite("tests", str(self._path.parent), scratch, config), (self._path.name,)
        else:
            config = lit.discovery.getLocalConfig(suite, place[:-1], self._lit, {})
        # A suite that does not use `pyopt.lit` finds pyopt's programs all the same.
        search = [config.environment["PATH"], sysconfig.get_path("scripts"), str(programs_folder(None))]
        config.environment["PATH"] = os.pathsep.join(search)
        config.substitutions = [*config.substitutions, ("%python", sys.executable)]
        self._test = lit.Test.Test(suite, place, config)

    def _is_at(self, path: str) -> bool:
        return os.path.exists(path) and self._path.samefile(path)

    def record(self) -> list[Run]:
        """Run it with nothing in the place of each FileCheck that reads its checks from the test itself."""
        runs: list[Run] = []

        def start(words: list[str], **settings: Any) -> subprocess.Popen[Any]:
            if _CHECKER.fullmatch(os.path.basename(settings["executable"])):
                options = CheckerOptions.of(words[1:], settings["env"])
                if self._is_at(os.path.join(settings["cwd"], options.check_file)):
                    runs.append(self._run_of(options, settings["stdin"], settings["cwd"]))
                    words, settings["executable"] = ["sh", "-c", ":"], "/bin/sh"
            return self._start(words, **settings)

        if failure := self._failure(start):
            raise CheckError(f"a RUN line failed\n{failure}")
        if not runs:
            raise CheckError("no RUN line has FileCheck read this file's checks")
        if not all(run.output.strip() or run.may_be_empty for run in runs):
            raise CheckError("a RUN line printed nothing for FileCheck")
        return runs

    def failure(self) -> str | None:
        """lit's log if the test fails. None too where there is no checker to run it with."""
        has_checker = find_spec("filecheck") or llvm_filecheck(self._test.config.environment["PATH"])
        return self._failure(self._start) if has_checker else None

    def _start(self, words: list[str], **settings: Any) -> subprocess.Popen[Any]:
        is_ours = os.path.basename(settings["executable"]).startswith(("pyopt", "mlir-"))
        return subprocess.Popen([words[0], *self._plugin_flags, *words[1:]] if is_ours else words, **settings)

    def _failure(self, start: Callable[..., Any]) -> str | None:
        test = lit.Test.Test(self._test.suite, self._test.path_in_suite, self._test.config)
        own_format = test.config.test_format
        substitutions = [*self._quoted_paths(), *getattr(own_format, "extra_substitutions", [])]
        preamble = getattr(own_format, "preamble_commands", [])
        os.makedirs(os.path.dirname(test.getExecPath()), exist_ok=True)
        with starting_commands_with(start):
            try:
                result = lit.TestRunner.executeShTest(test, self._lit, False, substitutions, preamble)
            except ValueError as error:
                raise CheckError(str(error)) from None
        if result.code is lit.Test.UNSUPPORTED:
            raise UnsupportedError(result.output)
        return None if result.code is lit.Test.PASS else str(result.output).rstrip()

    def _quoted_paths(self) -> list[tuple[str, str]]:
        """lit itself would cut a path in two at a space."""
        source = self._test.getSourcePath()
        _, temporary = lit.TestRunner.getTempPaths(self._test)
        paths = {"s": source, "[Sp]": os.path.dirname(source), "t": f"{temporary}.tmp"}
        return [
            (rf"(?<![%\"'])%{letter}\b", shlex.quote(path).replace("\\", "\\\\"))
            for letter, path in paths.items()
            if shlex.quote(path) != path
        ]

    def _run_of(self, options: CheckerOptions, stdin: Any, folder: str) -> Run:
        if options.input_file != "-":
            data = Path(folder, options.input_file).read_bytes()
        else:
            data = b"" if stdin == subprocess.PIPE else stdin.buffer.read()
        suite = self._test.suite
        _, temporary = lit.TestRunner.getTempPaths(self._test)
        paths = [self._test.getSourcePath(), temporary, suite.source_root, suite.exec_root]
        return Run(
            from_bytes(data).replace("\r\n", "\n"),
            tuple(options.prefixes),
            tuple(path for path in paths if path != os.sep),
            options.match_full_lines,
            options.strict_whitespace,
            options.allow_empty,
        )


def _lit_config(parameters: dict[str, str]) -> Any:
    # The third parameter changed with lit 22.
    is_old = "quiet" in inspect.signature(LitConfig).parameters
    return LitConfig(
        "pyopt-update-checks",
        [],
        True if is_old else "warning",
        useValgrind=False,
        valgrindLeakCheck=False,
        valgrindArgs=[],
        noExecute=False,
        debug=False,
        isWindows=False,
        order="lexical",
        params=parameters,
    )
