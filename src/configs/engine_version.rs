//! The versions of the engine that a config names: outright, or by the tag of its image.

use crate::engine::{Release, Releases};
use crate::plan::Test;

/// What a recipe states that its image holds.
const IDENTITY: &str = "identity.frameworks.tensorrt_llm";
const IMAGES: [&str; 3] =
    ["model.container", "identity.container.image", "environment.container_image"];

/// What parts the words of an image's name, or stands for that in the name of a file.
const SEPARATORS: [char; 5] = ['/', ':', '+', '_', '-'];

/// Each series of Dynamo, with the oldest and the newest engine in its released images.
const DYNAMO: [[&str; 3]; 12] = [
    ["0.5", "1.0.0rc6", "1.1.0rc5"],
    ["0.6", "1.1.0rc5", "1.1.0rc5"],
    ["0.7", "1.2.0rc2", "1.2.0rc3"],
    ["0.8", "1.2.0rc6", "1.2.0rc6"],
    ["0.9", "1.3.0rc1", "1.3.0rc3"],
    ["1.0", "1.3.0rc5", "1.3.0rc5"],
    ["1.1", "1.3.0rc11", "1.3.0rc11"],
    ["1.2", "1.3.0rc14", "1.3.0rc14"],
    ["1.3", "1.3.0rc19", "1.3.0rc19"],
    ["1.4", "1.3.0rc22", "1.3.0rc22"],
    ["1.5", "1.3.0rc25", "1.3.0rc25"],
    ["1.6", "1.3.0rc29", "1.3.0rc29"],
];

/// The versions that may run a test by what its file says, and what says so.
pub fn of_test(test: &Test) -> Option<(Releases, &'static str)> {
    let text = |path| test.launcher_file.as_ref()?.document.at(path)?.value.as_str();
    let stated = text(IDENTITY).and_then(Release::leading);
    let stated = stated.map(|(release, _)| (release.into(), "the recipe's `identity`"));
    let of_images = || IMAGES.into_iter().filter_map(text).find_map(of_image);
    let of_manifest = || test.document()?.file.releases;
    stated.or_else(|| Some((of_images().or_else(of_manifest)?, "the image's tag")))
}

/// The engine in one of its own images or one of Dynamo's, also where `name` is a file made from that.
pub fn of_image(name: &str) -> Option<Releases> {
    if let Some((_, tag)) = name.split_once("tensorrtllm-runtime") {
        return of_dynamo(tag.strip_prefix(SEPARATORS)?);
    }
    let (_, rest) = name.split_once("tensorrt-llm")?;
    let tag = rest.strip_prefix(SEPARATORS)?.strip_prefix("release")?.strip_prefix(SEPARATORS)?;
    let (release, _) = Release::leading(tag)?;
    (release != release.series()).then(|| release.into())
}

fn of_dynamo(tag: &str) -> Option<Releases> {
    let (dynamo, rest) = Release::leading(tag)?;
    let at = DYNAMO.iter().position(|[series, ..]| series.parse() == Ok(dynamo.series()))?;
    // A preview, or a build for one model, may hold anything between the series around its own.
    let is_released = dynamo.is_final() && !rest.starts_with('-');
    let (first, last) = if is_released { (at, at) } else { (at.saturating_sub(1), at + 1) };
    let newest = DYNAMO.get(last).map_or(Ok(Releases::default().newest()), |it| it[2].parse());
    Some(Releases::between(DYNAMO[first][1].parse().ok()?, newest.ok()?))
}
