//! Real pytest, on a machine whose GPUs a stand-in `nvidia-smi` reports.

use std::os::unix::fs::PermissionsExt;

use super::{Folder, Run, python, repository};

pub const STRESS_FUNCTION: &str = "\
import os
import disagg_params

@disagg_params.stress
def test_disaggregated_stress_test(test_config, input_tokens, output_tokens, concurrency):
    assert (input_tokens, output_tokens, concurrency) == (8192, 1024, 512)
    assert os.path.isfile(test_config.config_file)
";

impl Folder {
    /// Makes `defs` a package with the harness's marks.
    pub fn add_harness(&self, defs: &str) -> &Self {
        let conftest =
            std::fs::read(repository().join("tests/python/harness_conftest.py")).unwrap();
        self.write(&format!("{defs}/conftest.py"), conftest)
            .write(&format!("{defs}/__init__.py"), "")
    }

    /// Runs pytest in `defs`, with `generated` importable. `gpus` is like "8 H100 9.0".
    pub fn pytest(&self, defs: &str, gpus: Option<&str>, arguments: &[&str]) -> Run {
        let stand_in = repository().join("tests/python/nvidia_smi.py");
        self.write(
            ".bin/nvidia-smi",
            format!("#!/bin/sh\nexec '{}' '{}' \"$@\"\n", python().display(), stand_in.display()),
        );
        std::fs::set_permissions(
            self.path(".bin/nvidia-smi"),
            std::fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        let mut command = self.command(python());
        command
            .current_dir(self.path(defs))
            .env("PATH", self.path(".bin"))
            .env("PYTHONPATH", self.path("generated"));
        command.env_remove("GPUS").envs(gpus.map(|gpus| ("GPUS", gpus)));
        Run::of(
            command
                .args([
                    "-m",
                    "pytest",
                    "--strict-markers",
                    "-p",
                    "no:cacheprovider",
                    "--rootdir=.",
                    "-q",
                ])
                .args(arguments),
        )
    }

    /// The node IDs that pytest collects.
    pub fn collected(&self, defs: &str) -> Vec<String> {
        let output = self.pytest(defs, None, &["--collect-only"]).succeeds().stdout;
        output.lines().filter(|line| line.contains("::")).map(Into::into).collect()
    }

    /// The node IDs that run and pass.
    pub fn passed(&self, defs: &str, gpus: Option<&str>) -> Vec<String> {
        let output = self.pytest(defs, gpus, &["-rp"]).succeeds().stdout;
        output.lines().filter_map(|line| line.strip_prefix("PASSED ")).map(Into::into).collect()
    }
}
