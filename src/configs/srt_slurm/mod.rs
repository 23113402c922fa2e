//! A TensorRT-LLM recipe for `srtctl`, of NVIDIA/srt-slurm, in either of its schemas.

mod packing;
mod recipe;
mod refusals;
mod resources;
mod write;

pub use recipe::Schema;

use super::layout::Layout;
use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::plan::{Format, LauncherFile, Test};
use crate::value::Map;
use recipe::Recipe;

impl Layout for Schema {
    fn format(&self) -> &'static Format {
        Schema::format(*self)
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
                    let names_engine = sketch.lines().any(|line| {
                        matches!(line.key, Some("engine" | "type"))
                            && line
                                .value
                                .split(|c: char| !c.is_alphanumeric() && c != '_')
                                .any(|word| word == "trtllm")
                    });
                    sketch.has_at_top("roles") && sketch.has("engine") && names_engine
                },
                needs: "tcc reads recipes whose `engine` is `trtllm`",
            },
        }
    }

    fn recognises(&self, document: &Map) -> bool {
        // With `base` or an override, these sections are not the whole recipe.
        let is_family = document
            .iter()
            .any(|(key, _)| key.as_str() == "base" || key.as_str().contains("override_"));
        Recipe { schema: *self, document }.is_ours() && !is_family
    }

    fn read(&self, document: &Map, test: &mut Test) {
        Recipe { schema: *self, document }.fill(test);
    }

    fn write(&self, test: &Test, findings: &mut Findings) -> Map {
        write::recipe(*self, test, findings)
    }

    fn count_resources(&self, cluster: &mut LauncherFile, test: &Test) {
        let recipe = Recipe { schema: *self, document: &cluster.document };
        cluster.image = super::launcher::version_of_image(recipe.document.at("model.container"));
        cluster.placeholders = recipe.placeholders();
        cluster.nodes = recipe.nodes_in_all();
        cluster.has_own_schema = true;
        cluster.successor = (*self == Self::One).then(|| Self::Two.format());
        cluster.refusals = refusals::find(recipe, test);
        cluster.contradictions = resources::contradictions(recipe, test);
    }
}
