//! The GPU types that a project declares.

use super::checks::{check_values, named};
use super::keys;
use crate::diagnostic::code;
use crate::engine::hardware::{Gpu, GpuTypes};
use crate::eval::Ledger;
use crate::limits;
use crate::plan::keys::GpuKeys;
use crate::value::{Map, Node};
use crate::words::is_identifier;

const USUAL_PER_NODE: i64 = 8;

pub fn gpu_types(ledger: &mut Ledger, declared: &Map) -> GpuTypes {
    let mut gpus: Vec<Gpu> = Vec::new();
    for (position, (name, node)) in declared.iter().enumerate() {
        if position == limits::GPU_TYPES {
            let message = format!("this is past the limit of {position} declared GPU types");
            ledger.error(code::LIMIT_EXCEEDED, node.origin.key, message).help("remove some");
            break;
        }
        if let Some(twin) = gpus.iter().find(|gpu| gpu.is_named(name.as_str())) {
            let message = format!("`{name}` is another spelling of the GPU type `{}`", twin.name);
            ledger.invalid_spec(node.origin.key, &message, "remove one of them");
        }
        gpus.extend(gpu(ledger, name.as_str(), node));
    }
    GpuTypes::with(gpus)
}

/// Looks up the GPU type that `node` names, and reports an unknown one.
pub fn named_gpu<'g>(
    ledger: &mut Ledger,
    node: Option<&Node>,
    types: &'g GpuTypes,
) -> Option<&'g Gpu> {
    named(ledger, node, "GPU", |name| types.named(name), types.names())
}

fn gpu(ledger: &mut Ledger, name: &str, node: &Node) -> Option<Gpu> {
    // A GPU type is a platform too, so its name stands in waivers.
    if !is_identifier(name) {
        let message = format!("`{name}` cannot be the name of a GPU type");
        let help = "start with a letter, and use letters, digits and `_`";
        ledger.invalid_spec(node.origin.key, &message, help);
        return None;
    }
    let keys = GpuKeys::read(node.value.as_map().cloned().unwrap_or_default());
    if check_values(ledger, &keys::GPU, &keys.all) && !keys.sm.is_set() && !node.value.is_unknown()
    {
        let help = format!("write, for example, `gpus.{name} {{ sm = 130 }}`");
        ledger.invalid_spec(node.origin.key, &format!("the GPU type `{name}` has no `sm`"), help);
    }
    let wildcard = keys.wildcard.get();
    Some(Gpu {
        name: name.into(),
        // After an error the type stays, with nothing known of it, so that its uses draw no more errors.
        sm: keys.sm.get().and_then(|sm| sm.try_into().ok()).unwrap_or(0),
        per_node: keys.per_node.get().unwrap_or(USUAL_PER_NODE),
        wildcard: wildcard.map_or_else(|| format!("*{}*", name.to_lowercase()), Into::into),
    })
}
