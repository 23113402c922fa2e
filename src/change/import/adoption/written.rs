//! A pytest case as the Python has it, in the terms that an import asks in.

use std::path::Path;

use itertools::Itertools;

use crate::change::import::imported::DerivableMarks;
use crate::plan::Mark;
use crate::plan::python::{CollectedCase, Interest, Module, TestFile};
use crate::text::{Source, Sources};
use crate::value::{Map, Text, Value};
use crate::workspace::Checkout;

/// The fields that a test of the specs has by other means than a param.
pub const NAME: &str = "test_desc";
pub const MODEL: &str = "model_path";
pub const DRAFT: &str = "speculative_model_path";

pub struct WrittenCase<'a> {
    pub node_id: Text,
    /// The file that collects it.
    pub source: &'a Source,
    /// Whether that file is among the paths, so that the import must account for the case.
    pub is_given: bool,
    sources: &'a Sources,
    case: CollectedCase,
}

impl<'a> WrittenCase<'a> {
    /// Every case that may start a cluster, in the order of the source.
    pub fn all(read: &'a Checkout) -> Vec<Self> {
        let of_module = |module: &'a Module| {
            let functions = module.functions.values().filter(|it| !it.launch_calls.is_empty());
            let cases = functions.sorted_by_key(|it| it.span).flat_map(|function| function.cases());
            let (source, sources) = (&read.sources[module.file], &read.sources);
            let is_given = module.interest == Interest::Given;
            cases.map(move |case| Self { node_id: case.id(), source, is_given, sources, case })
        };
        read.plan.python.modules().flat_map(of_module).collect()
    }

    /// Its function's name in its file, such as `test_bar` or `TestFoo::test_bar`.
    pub fn function_name(&self) -> &str {
        self.case.function.name.split_once("::").map_or("", |(_, name)| name)
    }

    /// The one config that it starts.
    pub fn config(&self) -> Option<&Path> {
        self.case.launch_call()?.configs.iter().exactly_one().ok().map(|path| &**path)
    }

    /// The key under which the case finds its config in the config map.
    pub fn key(&self) -> Option<&str> {
        self.case.launch_call()?.key.as_ref().map(|(key, _)| key.as_str())
    }

    pub fn model(&self) -> Option<&str> {
        self.case.launch_call()?.model.as_ref()?.value.as_str().filter(|path| !path.is_empty())
    }

    /// Each part of its ID, with the arguments that go with it.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Map)> {
        self.case.choices().map(|(part, choice)| (part.as_str(), &choice.arguments))
    }

    pub fn argument(&self, name: &str) -> Option<&Value> {
        self.parts().find_map(|(_, arguments)| Some(&arguments.get(name)?.value))
    }

    /// The part of its ID that stands for an argument.
    pub fn id_of(&self, argument: &str) -> Option<&str> {
        self.parts().find_map(|(part, arguments)| arguments.get(argument).map(|_| part))
    }

    /// The fields of an argument that describes a test.
    pub fn fields(&self, argument: &str) -> Option<&Map> {
        let fields = self.argument(argument)?.as_map()?;
        [NAME, MODEL].iter().any(|field| fields.get(field).is_some()).then_some(fields)
    }

    pub fn has_fields(&self) -> bool {
        let mut names = self.parts().flat_map(|(_, arguments)| arguments.iter());
        names.any(|(name, _)| self.fields(name.as_str()).is_some())
    }

    /// The marks of the case itself, each with its code. `None` unless all are known.
    pub fn own_marks(&self) -> Option<Vec<(&Mark, &str)>> {
        let own = self.case.choices().flat_map(|(_, choice)| &choice.marks.known);
        let with_code = own.map(|mark| Some((mark, self.sources.text(mark.span?))));
        with_code.collect::<Option<_>>().filter(|_| !self.case.marks().has_gaps)
    }

    /// Returns those of the case's marks that tcc also derives.
    pub fn derivable_marks(&self) -> DerivableMarks {
        let marks = self.case.marks();
        let named = marks.known.iter().filter_map(|mark| mark.named);
        let mut architecture: Vec<_> = named.filter(|mark| mark.runs_on.is_some()).collect();
        architecture.sort_by_key(|mark| &mark.name);
        architecture.dedup_by_key(|mark| &mark.name);
        let gpu_count = marks.gpu_count().map(|(_, count)| count);
        DerivableMarks { gpu_count: gpu_count.filter(|&count| count > 0), architecture }
    }
}

/// The files and the functions whose cases are not known, each with the reason.
pub fn unknown(read: &Checkout) -> Vec<(String, String)> {
    let mut unknown = Vec::new();
    for (name, file) in read.plan.python.folders.iter().flat_map(|folder| &folder.files) {
        match file {
            TestFile::Unreadable => {
                unknown.push((name.to_string(), "it cannot be read; `tcc check` says why".into()));
            }
            TestFile::Read(module) if module.interest == Interest::Given => {
                let functions = module.functions.values().filter(|it| it.axes.is_none());
                let why = "only pytest can tell its IDs";
                unknown.extend(functions.map(|it| (it.name.to_string(), why.into())));
            }
            _ => {}
        }
    }
    unknown
}
