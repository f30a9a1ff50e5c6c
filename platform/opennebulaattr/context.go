package opennebulaattr

import (
	"errors"
	"regexp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// nicKey matches the keys of CONTEXT that the server writes from the NICs.
var nicKey = regexp.MustCompile(`^ETH\d`)

func refuseContext(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	if err := checkSection(t.Input, name); err != nil {
		return err
	}
	files := valueAfter(t.Input, name, "FILES_DS")
	switch {
	case !has(t.Input.Remote, name):
		return errors.New("one.vm.updateconf cannot give a VM its first CONTEXT: replace the VM")
	case key == "" && t.New.Kind() == computeattr.Absent:
		return errors.New("one.vm.updateconf cannot remove CONTEXT: keep a key in it, or replace the VM")
	case !preset.IsBlank(files) && !strings.Contains(files.Text(), "$"):
		return errors.New("a change of CONTEXT sends FILES_DS too, and the server cannot read its own form of that: set it to the files that it has, as in $FILE[IMAGE_ID=3]")
	case key == "":
		return nil
	case key == "TARGET" || key == "DISK_ID":
		return errors.New("the server keeps the context's disk as it is: undo the change, or replace the VM")
	case nicKey.MatchString(key):
		return errors.New("the server writes the ETHn keys from the NICs: change the NIC instead")
	case !isName(key):
		return errName
	}
	return checkValue(t.Input, name, key, t.New)
}

// contextEffect allows for a gap in the server. It walks the old and the new keys
// in order to see whether to rebuild a running VM's context, and stops at the
// last new key. So it misses the removal of later keys, if that is all that changes.
func contextEffect(t computeattr.Transition) computeattr.Effect {
	_, removed := namesOf(t.Path)
	if t.New.Kind() != computeattr.Absent {
		return computeattr.Live
	}
	for key := range lookup(t.Input.Remote, "CONTEXT").Members() {
		if strings.ToUpper(key) > removed {
			return computeattr.Live
		}
	}
	for key, value := range lookup(t.Input.Config, "CONTEXT").Members() {
		if !sameText(value, lookup(t.Input.Previous, "CONTEXT", key)) && !sameText(value, lookup(t.Input.Remote, "CONTEXT", key)) {
			return computeattr.Live
		}
	}
	return computeattr.PowerCycle
}
