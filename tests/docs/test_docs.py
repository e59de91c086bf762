"""What the docs state that the code decides."""

import re

from programs import NO_CUDA, SOURCE, STATIC_LOADER, Case, main, run

PAGES = [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md")]


class Docs(Case):
    def test_the_readme_s_program_builds_and_runs(self):
        source = self.folder / "spmv.c"
        source.write_text(re.search(r"```c\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1])
        program = self.compile("spmv", "-Wall", "-Werror", source, *STATIC_LOADER)
        self.assertIn("The GPU path is off: no NVIDIA driver", run(program, env=NO_CUDA).stdout)

    def test_the_table_of_defects_has_each_one_with_its_fix(self):
        page = (SOURCE / "docs/releases.md").read_text()
        rows = dict(re.findall(r"^\| `([A-Z0-9_]+)` \| ([^|]*) \|", page, re.MULTILINE))
        table = (SOURCE / "src/api/core/defects.def").read_text()
        fixes = dict(
            re.findall(r"^CSL_DEFECT\((\w+), .*, (?:0|\w+\((.*)\))\)$", table, re.MULTILINE)
        )
        self.assertEqual(set(rows), set(fixes))
        for name, fix in fixes.items():
            words = {"": "all", "12, 0, 0": "11.x"}.get(fix, f"before {fix.replace(', ', '.')}")
            self.assertIn(words, rows[name], name)

    def test_links_and_function_names_lead_somewhere(self):
        headers = "".join(header.read_text() for header in SOURCE.glob("include/csl/*.h"))
        inner = "".join(header.read_text() for header in SOURCE.glob("src/**/*.h"))
        for page in PAGES:
            known = headers + inner if page.name == "architecture.md" else headers
            text = page.read_text()
            for target in re.findall(r"\]\(([^)#]+)", text):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
            for name in re.findall(r"\bcsl_\w+", text):
                self.assertTrue(name in known, f"{page.name}: {name}")


if __name__ == "__main__":
    main()
