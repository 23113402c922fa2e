# The role sections of a disaggregated config.
context_servers: {type: map, open: true, doc: The context (prefill) workers.}
generation_servers: {type: map, open: true, doc: The generation (decode) workers.}
