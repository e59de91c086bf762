"""The committed PTX assembles for the oldest and the newest cards, and stays small."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

from programs import SANITIZE, SOURCE, STATIC_LOADER, Case, main, release, run

TEXT = (SOURCE / "src/kernels/modules.ptx").read_text()
MODULES = [".version" + module for module in TEXT.split(".version")[1:]]
NO_FLAG, EVERY_FLAG = "0", "255"


class Ptx(Case):
    def assemble(self, cuda, architecture_for):
        if SANITIZE:
            self.skipTest("the same in every build")
        ptxas = min(release(f"wheel-{cuda}").glob("lib/**/bin/ptxas"))

        def assemble_one(job):
            number, variant = job
            source = self.folder / f"{number}-{variant}.ptx"
            source.write_text(MODULES[number].replace("VARIANT", variant))
            architecture = f"-arch={architecture_for(MODULES[number])}"
            run(ptxas, architecture, "--warning-as-error", "-o", f"{source}.cubin", source)

        jobs = [(n, variant) for n in range(len(MODULES)) for variant in (NO_FLAG, EVERY_FLAG)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self.assertGreater(len(list(pool.map(assemble_one, jobs))), 100)

    def test_for_the_oldest_architecture(self):
        self.assemble("11.8.0", lambda module: re.search(r"\.target (\w+)", module)[1])

    def test_for_the_newest_architecture(self):
        self.assemble("12.9.1", lambda module: "sm_121")

    def test_only_scattering_needs_more_than_the_oldest_card(self):
        for module in MODULES:
            self.assertEqual(".target sm_35" in module, ".entry scatter_" not in module)

    def test_no_array_is_left_in_local_memory(self):
        self.assertEqual([m.split("(")[0] for m in MODULES if ".local" in m], [])

    def test_a_stripped_static_spmv_program_is_under_500_kb_and_300_for_the_host_device(self):
        if SANITIZE:
            self.skipTest("sanitizers add to the size")
        sources = [SOURCE / "examples/spmv.c"]
        whole = self.compile("whole", "-s", *sources, *STATIC_LOADER).stat().st_size
        # With these defined, the linker takes none of its files.
        sources += [f"-Wl,--defsym=csl_host_{name}=main" for name in ["library", "space", "memory"]]
        rest = self.compile("rest", "-s", *sources, *STATIC_LOADER).stat().st_size
        print(f"{rest} bytes, and {whole - rest} for the host device")
        self.assertLess(rest, 500_000)
        self.assertIn(whole - rest, range(1, 300_000))


if __name__ == "__main__":
    main()
