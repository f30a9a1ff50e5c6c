version: "2"

run:
  build-tags: [libvirt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        terraform-stays-in-adapters:
          files:
            - "$all"
            - "!**/terraform/sdkattr/**"
            - "!**/terraform/fwattr/**"
            - "!**/terraform/typedattr/**"
            - "!**/terraform/internal/**"
            - "!**/examples/provider/**"
            - "!**/examples/tutorial/**"
            - "!**/cmd/whydiff/**"
            - "!**/internal/tftest/**"
          deny:
            - pkg: github.com/hashicorp
              desc: only the adapters import Terraform
            - pkg: github.com/computekit/computekit/terraform
              desc: imports run from terraform, through platform, to the core
        foundations:
          files:
            - "${base-path}/internal/**"
            - "**/computeattr/internal/**"
          list-mode: lax
          allow:
            - github.com/computekit/computekit/internal
            - github.com/computekit/computekit/computeattr/internal
            - github.com/computekit/computekit/computeattr/quantity
          deny:
            - pkg: github.com/computekit/computekit
              desc: what lies under the core imports nothing above it
        planner:
          files:
            - "${base-path}/computeattr/**"
            - "!$test"
          deny:
            - pkg: github.com/computekit/computekit/cpu
              desc: cpu imports the planner
        examples:
          files:
            - "**/examples/**"
          list-mode: lax
          allow:
            - github.com/computekit/computekit/internal/tftest
          deny:
            - pkg: github.com/computekit/computekit/internal
              desc: an example uses only what its reader can
        core:
          files:
            - "**/computeattr/**"
            - "**/cpu/*.go"
            - "**/nodeinfo/*.go"
            - "!**/examples/**"
            - "!$test"
          deny:
            - pkg: github.com/computekit/computekit/platform
              desc: imports run from terraform, through platform, to the core
        computeattr-and-cpu:
          files:
            - "**/computeattr/**"
            - "**/cpu/*.go"
            - "**/internal/decimal/**"
            - "**/internal/properties/**"
            - "!**/examples/**"
            - "!$test"
          deny:
            - pkg: github.com/computekit/computekit/nodeinfo
              desc: nodeinfo imports these
            - pkg: libvirt.org
              desc: importing these compiles no libvirt package
        platforms:
          files:
            - "**/platform/*attr/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/computekit/computekit/platform/internal
            - github.com/computekit/computekit/platform/preset
          deny:
            - pkg: github.com/computekit/computekit/platform
              desc: no platform imports another; share code through preset or internal
        sdk-adapter:
          files:
            - "**/terraform/sdkattr/**"
          deny:
            - pkg: github.com/computekit/computekit/terraform/fwattr
              desc: neither adapter imports the other
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: an SDKv2 provider compiles no Framework
        framework-adapter:
          files:
            - "**/terraform/fwattr/**"
          deny:
            - pkg: github.com/computekit/computekit/terraform/sdkattr
              desc: neither adapter imports the other
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: a Framework provider compiles no SDKv2
        typed-wrapper:
          files:
            - "**/terraform/typedattr/**"
            - "!$test"
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: the wrapper compiles neither SDK
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: the wrapper compiles neither SDK
        production:
          files:
            - "$all"
            - "!$test"
          deny:
            - pkg: github.com/google/go-cmp
              desc: go-cmp is for tests
            - pkg: unsafe
              desc: the library uses no unsafe
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
