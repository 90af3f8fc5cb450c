version: "2"
run:
  timeout: 30m
  build-tags: [integration]
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    forbidigo:
      forbid:
        - pattern: ^glib\.(Idle|Timeout)|\.AddTickCallback$
          msg: it can abort the process; package widget has one that cannot
    govet:
      # It opens cgo sources by the path in Go's build cache, which may be another
      # checkout's. The runtime checks the same pointer rule on every call.
      disable: [cgocall]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
