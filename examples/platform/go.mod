// The path lies outside computekit's, so the compiler keeps this module from its internal packages.
module example.com/acmeattr

go 1.26

require github.com/computekit/computekit v0.0.0

require (
	dario.cat/mergo v1.0.2 // indirect
	github.com/agext/levenshtein v1.2.2 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/tidwall/gjson v1.18.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.2.1 // indirect
	github.com/tidwall/sjson v1.2.5 // indirect
	github.com/wI2L/jsondiff v0.7.1 // indirect
	golang.org/x/text v0.25.0 // indirect
)

replace github.com/computekit/computekit => ../..
