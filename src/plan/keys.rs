//! The keys of tcc's own declarations. The comment on each is what its users read.

use super::field::{Count, Field, ListName, MapOf, ModelName, OneOrMany, Statements, keys};

keys! {
    /// Paths are relative to the specs folder.
    pub struct ProjectKeys {
        /// The TensorRT-LLM version to check against: a series, or an exact one such as 1.3.0rc14.
        #[schemars(extend("examples" = ["1.2", "1.3", "1.4"], "default" = "that of the checkout"))]
        release: String,
        /// Tells this project's stamps from another's where they share output folders.
        #[schemars(length(min = 1))]
        name: String,
        /// Where configs go, unless their format has a folder of its own.
        #[schemars(length(min = 1), extend("default" = "../generated/test_configs"))]
        configs_dir: String,
        /// Where perf-sanity files go.
        #[schemars(length(min = 1), extend("default" = "that of the configs"))]
        perf_sanity_dir: String,
        /// Where srt-slurm recipes go.
        #[schemars(length(min = 1), extend("default" = "that of the configs"))]
        srt_slurm_dir: String,
        /// Where the options files of aggregated tests go.
        #[schemars(length(min = 1), extend("default" = "that of the configs"))]
        options_dir: String,
        /// Where lists go. Their other lines are left alone.
        #[schemars(length(min = 1), extend("default" = "../generated/test_lists"))]
        lists_dir: String,
        /// Where the pytest module goes.
        #[schemars(length(min = 1), extend("default" = "../generated/disagg_params.py"))]
        params_file: String,
        /// Where the waiver stubs go.
        #[schemars(length(min = 1), extend("default" = "../generated/waiver_stubs.txt"))]
        stubs_file: String,
        /// The waivers. A build checks them and never writes them.
        #[schemars(length(min = 1), extend("default" = "waives.txt, if it is there"))]
        waives_file: String,
        /// The harness module with the named marks, such as defs.conftest. Unset, the pytest module
        /// makes its own from nvidia-smi.
        marks_from: String,
        /// Text, such as a licence, for a comment at the top of whole files.
        header: String,
        /// The engine's JSON Schema of its options, or the folder that holds its schemas.
        #[schemars(length(min = 1), extend("default" = "that of the checkout"))]
        engine_schema: String,
        /// Levels by rule: "error", "warning" or "off".
        rules: MapOf,
        /// More GPU types, by name. One with the name of a built-in type replaces it.
        gpus: MapOf,
    }
}

keys! {
    #[schemars(extend("required" = ["sm"]))]
    pub struct GpuKeys {
        /// Its compute capability, as 10 x major + minor.
        #[schemars(range(max = 999))]
        sm: Count,
        /// How many a node usually has.
        #[schemars(extend("default" = 8))]
        per_node: Count,
        /// What matches it in a test-db condition.
        #[schemars(length(min = 1), extend("default" = "its name in lower case, between two *"))]
        wildcard: String,
    }
}

keys! {
    /// A fact that is unknown silences the rules that need it.
    #[schemars(extend("required" = ["path"]))]
    pub struct ModelKeys {
        /// The checkpoint, usually relative to LLM_MODELS_ROOT.
        #[schemars(length(min = 1))]
        path: String,
        /// Its key in the MODEL_PATH_DICT of the perf-sanity harness, which finds the checkpoint by it.
        #[schemars(length(min = 1), extend("default" = "the model's name"))]
        perf_name: String,
        /// The format of its weights.
        quant: String,
        /// The KV cache type that the checkpoint asks for.
        #[schemars(extend("enum" = ["fp8", "nvfp4", "none"]))]
        kv_quant: String,
        /// The kind of attention.
        #[schemars(extend("enum" = ["gqa", "mla"]))]
        attention: String,
        /// Attention heads.
        heads: Count,
        /// KV heads.
        kv_heads: Count,
        /// Hidden layers.
        layers: Count,
        /// Routed experts in a layer; 0 for a dense model.
        experts: u32,
        /// Layers for multi-token prediction.
        mtp_layers: u32,
        /// The longest sequence that the model takes.
        max_positions: Count,
        /// A config.json, relative to the specs folder, that gives the facts not written here.
        #[schemars(length(min = 1))]
        hf_config: String,
        /// The models that this one may draft for.
        drafts_for: Vec<ModelName>,
        /// Environment variables for every test of this model.
        env: MapOf,
    }
}

keys! {
    #[schemars(extend("required" = ["file"]))]
    pub struct ListKeys {
        /// The path under the lists folder: a QA list (.txt) or a test-db file (.yml).
        file: String,
        /// The GPU type of the stage that runs it.
        gpu: String,
        /// How many GPUs that stage has.
        gpu_count: Count,
        /// When CI runs it.
        #[schemars(extend("enum" = ["pre_merge", "post_merge"]))]
        stage: String,
        /// The prefix under which waivers apply there, such as DGX_B200.
        #[schemars(length(min = 1))]
        platform: String,
        /// Changes to the test-db condition that gpu, gpu_count and stage give.
        condition: Statements,
        /// Starts a block in a shared test-db file if none has this condition.
        #[schemars(extend("default" = false))]
        new_block: bool,
    }
}

keys! {
    /// What a suite holds besides the keys of a test.
    #[schemars(extend("required" = ["function"]))]
    pub struct SuiteKeys {
        /// The pytest function, as path/to/test_file.py::test_name. With {name} in it, each test has
        /// its own.
        function: String,
        /// The function's arguments: test_config is the case object, and any other name is one of
        /// its fields.
        #[schemars(length(min = 1), extend("default" = ["test_config"]))]
        arguments: Vec<String>,
    }
}

keys! {
    pub struct TestKeys {
        /// The model under test.
        model: ModelName,
        /// Statements for every role.
        workers: Statements,
        /// The context (prefill) workers.
        context: Statements,
        /// The generation (decode) workers.
        generation: Statements,
        /// One engine that does both, in place of the two roles.
        aggregated: Statements,
        /// The top level of the config, which the workers inherit from.
        server: MapOf,
        /// The load that the test sends. Rules check the config against it.
        workload: MapOf<Workload>,
        /// The fields that the suite declares.
        params: MapOf,
        /// Environment variables, over those of the model. The pytest module expands $NAME
        /// when the test runs; srtctl does not.
        env: MapOf,
        /// The GPU types that the test is meant for.
        #[schemars(length(min = 1), extend("default" = "all that can run it"))]
        gpus: Vec<String>,
        /// How many GPUs the test asks for, to share some on purpose or to ask for more.
        #[schemars(extend("default" = "what the workers use"))]
        gpu_count: Count,
        /// The lists that run the test.
        lists: Vec<ListName>,
        /// With a suite, the timeout mark; with node_id, the TIMEOUT of its list lines.
        #[schemars(range(max = 1_000_000))]
        timeout_minutes: Count,
        /// Adds ISOLATION to its lines in test-db files.
        #[schemars(extend("default" = false))]
        isolation: bool,
        /// More pytest marks: true for a bare one, otherwise its argument.
        #[schemars(extend("additionalProperties" = true))]
        marks: MapOf<MarkKeys>,
        /// The text in the brackets of the node ID. A test with a function of its own has brackets
        /// only if this is set.
        #[schemars(length(min = 1), extend("default" = "\"{name}\""))]
        id: String,
        /// For a test without a suite, the hand-written pytest cases that use its config.
        #[schemars(extend("minLength" = 1))]
        node_id: OneOrMany<String>,
        /// For the perf-sanity format, what precedes the file's stem in each node ID, such as
        /// disagg_upload-gen_only.
        #[schemars(length(min = 1), extend("default" = "with lists, the one for its benchmark's mode"))]
        id_prefixes: Vec<String>,
        /// The config's path under its format's folder.
        #[schemars(length(min = 1), extend("default" = "\"disagg_config_{name}.yaml\"; for an options file, \"{name}.yaml\""))]
        file: String,
        /// The layout of the config file.
        #[schemars(extend("default" = "disagg; for an aggregated test, options"))]
        format: String,
        /// For an options file, whether flags may set what it leaves out. Such an option is then
        /// unknown, and not the default.
        #[schemars(extend("default" = false))]
        command_line: bool,
        /// The rest of a multi-node file, applied last over what was derived.
        extra: Statements,
    }
}

keys! {
    pub struct Workload {
        /// The longest prompt.
        input_tokens: Count,
        /// The longest output.
        output_tokens: Count,
        /// Requests in flight; in multi-node formats, also a list of levels.
        concurrency: OneOrMany<Count>,
    }
}

impl Workload {
    /// Its keys, which are also the names of the harness's parameters for them.
    pub const NAMES: [&str; 3] = ["input_tokens", "output_tokens", "concurrency"];
}

/// The marks of the harness that take an argument.
#[derive(Default, schemars::JsonSchema)]
#[schemars(default)]
pub struct MarkKeys {
    /// Skips unless a GPU has this many MiB.
    skip_less_device_memory: Field<Count>,
    /// Skips unless the host has this many MiB.
    skip_less_host_memory: Field<Count>,
    /// Skips unless MPI has this many ranks.
    skip_less_mpi_world_size: Field<Count>,
    /// Skips unless the GPU's name holds one of these.
    #[schemars(length(min = 1))]
    skip_device_not_contain: Field<Vec<String>>,
    /// Seconds for loading weights before the timeout starts.
    disagg_weight_loading: Field<Count>,
}
