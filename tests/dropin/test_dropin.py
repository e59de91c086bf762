"""The drop-ins, generated from each header and linked into ordinary programs."""

import re
import sys
import unittest

from programs import (
    BUILD,
    CC,
    CUDA_INCLUDE,
    CXX,
    FAKES,
    INCLUDE,
    NO_CUDA,
    SANITIZE,
    SOURCE,
    STATIC_LOADER,
    Case,
    header_folders,
    main,
    real_library,
    run,
)

HERE = SOURCE / "tests" / "dropin"
DROPINS = [BUILD / f"src/dropin/lib{name}-dropin.a" for name in ["cusparse", "cublas"]]
NO_GPU = {"CSL_DRIVER": "none"}
HEADERS = "#include <cusparse.h>\n#include <cublas_v2.h>\n#include <cublasXt.h>\n"
with_headers = unittest.skipUnless(all(d.exists() for d in DROPINS), "built without CUDA headers")


class Dropin(Case):
    def build(self, folder, *names):
        """Objects for these drop-ins, made from the headers in a folder."""
        objects = []
        for name in names:
            source = self.folder / f"{name}.c"
            generate = [sys.executable, "-B", SOURCE / "src/dropin/generate.py", name, source]
            run(*generate, "--", *CC, "-isystem", folder)
            flags = ["-c", "-O0", "-Wall", "-Werror", "-isystem", folder, f"-I{SOURCE}/src/dropin"]
            objects.append(self.compile(f"{name}.o", *flags, source))
        return objects

    def program(self, source, folder=CUDA_INCLUDE, dropins=DROPINS):
        return self.compile(source.stem, "-isystem", folder, source, *dropins, *STATIC_LOADER)

    def report(self):
        """Built from the headers of CUDA 12.9, whose sonames the fakes have."""
        real_library("wheel-12.9.1")
        folder = SOURCE / ".cache/headers/12.9.1"
        dropins = [*self.build(folder, "cusparse", "cublas"), SOURCE / "src/dropin/runtime.c"]
        return self.program(HERE / "report.c", folder, dropins)

    def test_every_function_of_every_header_is_covered(self):
        for folder in header_folders():
            with self.subTest(folder.name):
                symbols = run("nm", *self.build(folder, "cusparse", "cublas")).stdout
                defined = set(re.findall(r" T (cu\w+)", symbols))
                # A C++ compiler's view, found apart from the generator's own parser.
                flags = ["-xc++", "-E", "-DCUSPARSE_ENABLE_EXPERIMENTAL_API", "-isystem", folder]
                text = run(*CXX, *flags, "-", input=HEADERS).stdout
                text = re.sub(r'"[^"\n]*"|static\s+inline[^(]*', "", text)
                declared = set(re.findall(r"\b(cu(?:sparse|blas)\w+)\s*\((?!\s*\*)", text))
                self.assertGreater(len(declared), 800)
                self.assertEqual(declared - defined - {"cublasMigrateComputeType"}, set())

    @with_headers
    def test_an_exit_turns_other_threads_away(self):
        fake = str(FAKES / "libfake-cuda.so")
        env = {"CSL_DRIVER": fake, "CSL_CUSPARSE": fake, "FAKE_DIES_AT_EXIT": "1"}
        printed = run(self.program(HERE / "exit.c"), env=env).stdout
        self.assertEqual(printed, "another thread is ending the process\ndestroyed: 0\n")

    @with_headers
    @unittest.skipIf(SANITIZE, "instrumented")
    def test_a_warm_call_is_a_tail_jump(self):
        listing = run("objdump", "-d", "--no-show-raw-insn", *DROPINS).stdout
        bodies = re.findall(r"<(cu\w+)>:\n(.*?)\n\n", listing + "\n", re.DOTALL)
        self.assertGreater(len(bodies), 900)
        for name, body in bodies:
            jumps = re.findall(r"\t(j\w+|call\w*|ret\w*|[ct]?b[lr]?|b\.\w+|[ct]bn?z)\b", body)
            if not re.search("Get(Error|Status)(Name|String)", name):
                self.assertIn(jumps, [["jmp"], ["br"]], name)

    @with_headers
    def test_texts_are_right_with_no_library(self):
        program = self.program(HERE / "texts.c")
        self.assert_no_cuda_needed(program)
        alone = run(program, env=NO_CUDA).stdout
        self.assertIn("CUSPARSE_STATUS_NOT_INITIALIZED|initialization error|", alone)
        for name in ["wheel-12.4.1", "wheel-13.5.1"]:
            real = [real_library(name, library) for library in ["cusparse", "cublas"]]
            paths = [f"-Wl,-rpath,{library.parent}" for library in real]
            direct = self.program(HERE / "texts.c", dropins=[*real, *paths])
            self.assertEqual(alone, run(direct, env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout)

    def test_each_failure_has_its_code_and_its_detail(self):
        report = self.report()
        output = run(report, "version", "cublas", env=NO_CUDA).stdout
        self.assertIn("version: 1 CUSPARSE_STATUS_NOT_INITIALIZED: no cuSPARSE was found", output)
        self.assertIn("cublas: 1 CUBLAS_STATUS_NOT_INITIALIZED: no cuBLAS was found", output)

        old = NO_GPU | {
            "CSL_CUSPARSE": real_library("wheel-12.1.1"),
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        result = run(report, "version", "preprocess", "create", env=old)
        self.assertIn("version: 0 CUSPARSE_STATUS_SUCCESS: \nminor 1", result.stdout)
        self.assertIn(
            "10 CUSPARSE_STATUS_NOT_SUPPORTED: cusparseSpMV_preprocess is not in", result.stdout
        )
        self.assertIn("create: 1 CUSPARSE_STATUS_NOT_INITIALIZED: no NVIDIA driver", result.stdout)
        self.assertEqual(result.stderr, "")

        other_major = NO_GPU | {"CSL_CUSPARSE": FAKES / "cusparse-11.7.5.so"}
        self.assertIn("needs 12.0.0 or newer", run(report, "version", env=other_major).stdout)

    def test_both_libraries_come_from_one_installation(self):
        report = self.report()
        for folder in ["first", "second"]:
            self.fake("cublas-12", f"{folder}/libcublas.so.12")
            self.fake("lt-12", f"{folder}/libcublasLt.so.12")
        self.fake("cusparse-12.7.3", "second/libcusparse.so.12")
        env = {"LD_LIBRARY_PATH": f"{self.folder}/first:{self.folder}/second", "CSL_DEBUG": 1}
        trace = run(report, "cublas", env=env | NO_GPU).stderr
        self.assertIn("second/libcublas.so.12 (beside) is chosen", trace)

        env["CSL_DRIVER"] = self.fake("libfake-cuda", "libcuda.so.1")
        for names, words in {
            ("cusparseSpMV", "cublasCreate", "cublasDdot_64"): "CSL_OK",
            ("cusparseSpGEAM",): "CSL_ERR_NO_FUNCTION: cusparseSpGEAM is not in",
            ("cusparseSpMVOp_createDescr",): "CSL_ERR_SIGNATURE",
            ("cublasNothing",): "CSL_ERR_NO_FUNCTION: cublasNothing is not in cuBLAS",
        }.items():
            self.assertIn(words, run(report, "check", *names, env=env).stdout)
        for change, words in [
            (NO_GPU, "CSL_ERR_NO_DRIVER"),
            ({"FAKE_DEVICE_COUNT": 0}, "CSL_ERR_NO_DEVICE"),
            ({"CSL_CUBLAS": "none"}, "CSL_ERR_NOT_FOUND: no cuBLAS"),
        ]:
            self.assertIn(words, run(report, "check", env=env | change).stdout)

    @with_headers
    def test_the_loader_and_a_drop_in_link_nothing_of_the_host_device(self):
        flags = ["-isystem", CUDA_INCLUDE, INCLUDE, HERE / "spmv.c"]
        ours = self.compile("ours", *flags, DROPINS[0], *STATIC_LOADER)
        self.assertIn("csl_host_", run("nm", BUILD / "examples/spmv").stdout)
        for program in [ours, BUILD / "tools/probe/cusparse-probe"]:
            self.assertNotIn("csl_host_", run("nm", program).stdout)

    @with_headers
    @unittest.skipIf(SANITIZE, "instrumented")
    def test_a_stripped_program_grows_by_at_most_64_kb(self):
        flags = ["-s", "-Wl,--gc-sections", "-isystem", CUDA_INCLUDE, INCLUDE, HERE / "spmv.c"]
        ours = self.compile("ours", *flags, DROPINS[0], *STATIC_LOADER)
        direct = self.compile("direct", *flags, FAKES / "cusparse-12.7.3.so")
        growth = ours.stat().st_size - direct.stat().st_size
        print(f"the drop-in and the loader add {growth} bytes")
        self.assertLessEqual(growth, 64_000)
        run(ours, env=NO_CUDA, status=1)


if __name__ == "__main__":
    main()
