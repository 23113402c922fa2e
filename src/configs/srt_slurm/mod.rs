//! A TensorRT-LLM recipe for `srtctl`, of NVIDIA/srt-slurm, in either of its schemas.

mod loading;
mod packing;
mod recipe;
mod write;

pub use loading::whole_number;
pub use recipe::{Recipe, RecipeSchema, RoleCount, role_name};

use super::layout::Layout;
use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::plan::{Format, LauncherFile, Test};
use crate::value::Map;

impl Layout for RecipeSchema {
    fn format(&self) -> &'static Format {
        RecipeSchema::format(*self)
    }

    fn signature(&self) -> Signature {
        let noun = "an srt-slurm recipe";
        match self {
            Self::One => Signature {
                noun,
                keys: &["trtllm_config"],
                words: &["trtllm"],
                in_broken_text: |sketch| {
                    sketch.has_at_top("backend") && sketch.has("trtllm_config")
                },
                needs: "tcc reads recipes whose `backend.type` is `trtllm`",
            },
            Self::Two => Signature {
                noun,
                // Other engines' recipes have the same keys, and so do unrelated files.
                keys: &[],
                words: &["trtllm"],
                in_broken_text: |sketch| {
                    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
                    let names_engine = sketch.lines().any(|line| {
                        matches!(line.key, Some("engine" | "type"))
                            && line.value.split(is_separator).any(|word| word == "trtllm")
                    });
                    sketch.has_at_top("roles") && sketch.has("engine") && names_engine
                },
                needs: "tcc reads recipes whose `engine` is `trtllm`",
            },
        }
    }

    fn recognises(&self, document: &Map) -> bool {
        // With `base` or an override, these sections are not the whole recipe.
        let is_of_family = |key: &str| key == "base" || key.contains("override_");
        let is_family = document.iter().any(|(key, _)| is_of_family(key.as_str()));
        Recipe { schema: *self, document }.is_ours() && !is_family
    }

    fn read(&self, document: &Map, test: &mut Test) {
        Recipe { schema: *self, document }.fill(test);
    }

    fn write(&self, test: &Test, findings: &mut Findings) -> Map {
        write::recipe(*self, test, findings)
    }

    fn launcher_file(&self, document: Map, _: &Test) -> Option<LauncherFile> {
        let recipe = Recipe { schema: *self, document: &document };
        Some(LauncherFile {
            placeholders: recipe.placeholders(),
            nodes: recipe.nodes_in_all(),
            document,
            ..LauncherFile::default()
        })
    }
}
