package pve

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/preset"
)

// format is what the server takes for one option of a property string.
type format struct {
	accepts func(text string) bool
	want    string
}

func matching(pattern, want string) format {
	return format{regexp.MustCompile("^(" + pattern + ")$").MatchString, want}
}

func between(least, most int64) format {
	return format{func(text string) bool {
		n, ok := preset.Whole(text)
		return ok && least <= n && n <= most
	}, "a whole number from " + strconv.FormatInt(least, 10) + " to " + strconv.FormatInt(most, 10)}
}

// The options that a Spec lacks. Servers gain more, so one that is not listed passes.
var (
	cpuOptions = map[string]format{
		"hidden":          {func(text string) bool { _, ok := preset.Bool(text); return ok }, "a boolean, such as 0 or 1"},
		"hv-vendor-id":    matching(`[A-Za-z0-9]{1,12}`, "1 to 12 letters or digits"),
		"phys-bits":       matching(`host|0*([89]|[1-5]\d|6[0-4])`, "a whole number from 8 to 64, or host"),
		"guest-phys-bits": between(32, 64),
		"level":           between(0, 1<<32-1),
	}
	idList      = matching(`\d+(-\d+)?(;\d+(-\d+)?)*`, "N or N-M, with semicolons between items")
	numaOptions = map[string]format{
		"cpus": idList, "hostnodes": idList,
		"memory": matching(`\d+(\.\d+)?`, "a number of MiB, with no suffix"),
		"policy": matching(`preferred|bind|interleave`, "preferred, bind or interleave"),
	}
)

func checkOptions(path string, parts []properties.Part, formats map[string]format) error {
	for _, part := range parts {
		if f, known := formats[part.Key]; known && !f.accepts(strings.TrimSpace(part.Value)) {
			return preset.ErrorAt(path, "%s must be %s", part.Key, f.want)
		}
	}
	return nil
}

// checkFlagSpelling refuses md_clear, which would pass for md-clear once normalised.
func checkFlagSpelling(path, flag string) error {
	if own := flagOf(cpu.NormalizeFeature(flag)); own != flag && isVMFlag(own) {
		return preset.ErrorAt(path, "Proxmox spells the flag %q as %q", flag, own)
	}
	return nil
}

const numaNodes = 8

func (c Config) checkNUMANodes() error {
	var errs []error
	for node := range numaNodes {
		errs = append(errs, c.checkNUMANode("numa"+strconv.Itoa(node)))
	}
	return errors.Join(errs...)
}

func (c Config) checkNUMANode(key string) error {
	path, parts, err := c.parts(key, "")
	if err != nil {
		return err
	}
	for _, part := range parts {
		if part.Value == "" {
			return preset.ErrorAt(path, "%.64q has no value; the items of a list are separated by a semicolon", part.Key)
		}
	}
	return checkOptions(path, parts, numaOptions)
}
