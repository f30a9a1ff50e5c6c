package main

import (
	"os"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// vmRules has a line for each habit of the server. A provider for a real
// platform would start from its preset, such as foremanattr.VSphere.Rules().
var vmRules = computeattr.MustRules(
	computeattr.Rule{Path: "/**", Loose: true}, // 2 comes back as "2".
	computeattr.Rule{Path: "/cpus", Effect: computeattr.PowerCycle},
	computeattr.Rule{Path: "/memory_mb", Quantity: quantity.Binary, Unit: "M", RoundUp: 4 << 20},
	computeattr.Rule{Path: "/firmware", Effect: computeattr.Replace, Forget: true},
	computeattr.Rule{Path: "/cluster", Forget: true},
	computeattr.Rule{Path: "/volumes_attributes", Indexed: true},
	computeattr.Rule{Path: "/interfaces", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true, Forget: true},
	computeattr.Rule{Path: "/start", Ignore: true},
)

// showAttributes lets a user see values in plans. They are hidden otherwise,
// because the document can hold a password. Whoever sets it must pass the
// password as a sensitive value.
var showAttributes = os.Getenv("EXAMPLE_SHOW_ATTRIBUTES") == "1"

const attributesDescription = "A JSON object with the VM's settings. Keys that it does not set are left to the server."
