# The keys of a list.
file: {type: string, required: true, doc: 'The path under the lists folder: a QA list (.txt) or a test-db file (.yml).'}
gpu: {type: string, doc: The GPU type of the stage that runs it.}
gpu_count: {type: int, min: 1, doc: How many GPUs that stage has.}
stage: {type: enum, values: [pre_merge, post_merge], doc: When CI runs it.}
platform: {type: string, non_empty: true, doc: 'The prefix under which waivers apply there, such as DGX_B200.'}
condition: {type: any, doc: 'Changes to the test-db condition that gpu, gpu_count and stage give.'}
new_block: {type: bool, default: 'false', doc: Starts a block in a shared test-db file if none has this condition.}
