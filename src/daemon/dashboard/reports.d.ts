// What the pages of reports read of the daemon's answers. docs/openapi.yaml describes them in full.
