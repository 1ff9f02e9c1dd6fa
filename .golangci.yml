version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [errorlint, forbidigo, lll, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^math\.(Exp|Tanh|Sinh|Cosh|Pow|Erf|Erfc)$
          msg: its bits depend on the CPU; use package num
        - pattern: ^(floats\.(Sum|LogSumExp)|stat\.(Mean|Variance|StdDev|MeanStdDev|MeanVariance|Correlation|Covariance|CovarianceMatrix|PC)|mat\.(Sum|Det))$
          msg: its bits depend on the CPU or on a slice's address; use package num
        - pattern: ^(os\.(ReadFile|Open|OpenFile|OpenRoot|Stat|Lstat|ReadDir|Readlink|DirFS)|schemas\.Open|filepath\.(Walk|WalkDir|Glob)|(unix|syscall)\.(L?[sS]tat|Fstatat|Open|Openat|Access))$
          msg: a replay would not see it; read through package disk
        - pattern: ^os\.(Getenv|LookupEnv|Environ|ExpandEnv)$
          msg: a replay would not see it; give it to replay.Open
    lll:
      line-length: 140
      tab-width: 4
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [artifact, artifacts, color]
    staticcheck:
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008] # the default, less one that would have c.Err() for c.Context.Err()
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [lll] # a struct tag or a directive cannot be broken
        source: '`(param|port|json):"|^//go:'
      - linters: [forbidigo]
        text: its bits depend
        path-except: ^(stages|internal/expr|internal/num)/
      - linters: [forbidigo]
        text: a replay would not
        path-except: ^pipeline/internal/(describe|identify|do|keep)/
      - linters: [forbidigo] # disk itself, and what takes no part in a run that has nothing to do
        text: a replay would not
        path: /(disk|parts|slurm|remote|upkeep)/|/engine/pool\.go|/execute/(batchlog|contract|parts|env|hints|kind|leftovers\w*|log|outputs|process|shell|signals|spares)\.go
      - linters: [forbidigo]
        path: _test\.go$
formatters:
  enable: [gofmt]
