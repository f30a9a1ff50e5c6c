package foremanattr

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// ProjectNIC returns what to store for the compute_attributes of one of a host's own
// interfaces, where Terraform holds them as a map of strings. previous and config are
// that map before and after the apply, and both are the state in Read. attributes are
// the host's compute attributes, in which mac finds the NIC.
//
// The result has only the keys of config, with the NIC's values. Foreman does not show
// every key, and it shows a network by its id. Such a key keeps its first value, so an
// edit of it stays in the plan: Foreman does not apply one.
func (f Flavor) ProjectNIC(previous, config map[string]any, attributes computeattr.Blob, mac string) map[string]any {
	var nic item
	for _, candidate := range itemsAt(attributes, interfaces) {
		if strings.EqualFold(candidate.text("mac"), mac) {
			nic = candidate
		}
	}
	projected := map[string]any{}
	for key, value := range config {
		wanted, shown := fmt.Sprint(value), nic.text("compute_attributes"+computeattr.Pointer(key))
		before, isOld := previous[key]
		switch {
		case sameText(wanted, shown):
			projected[key] = value
		case f.showsNICValue(nic, key, wanted, shown):
			projected[key] = shown
		// State that held all of the answer has the id itself, and the name may take its place.
		case f != Proxmox && isOld && before != shown:
			projected[key] = before
		default:
			projected[key] = value
		}
	}
	return projected
}

// showsNICValue reports whether the answer tells what the NIC has at a key.
func (f Flavor) showsNICValue(nic item, key, wanted, shown string) bool {
	if f == Proxmox && nic.exists() {
		return preset.IsAmong(key, nicOptions) && shown != cutByFog(wanted)
	}
	isIDForName := isNetworkID(shown) && !isNetworkID(wanted)
	return shown != "" && !isIDForName
}

// sameText takes a switch that is off for one that is left out.
func sameText(wanted, shown string) bool {
	isOn, isSwitch := preset.Bool(wanted)
	isShownOn, isShownSwitch := preset.Bool(shown)
	return wanted == shown || isSwitch && (isShownSwitch || shown == "") && isOn == isShownOn
}

// isNetworkID knows the ids that vSphere and oVirt show in place of a network's name.
var isNetworkID = regexp.MustCompile(`^((network|dvportgroup)-\w+|[[:xdigit:]]{8}(-[[:xdigit:]]+){4})$`).MatchString

// cutByFog returns as much of a device's option as fog reads from Proxmox. It stops at a dash or a blank.
var cutByFog = regexp.MustCompile(`^[\w/.:]*`).FindString
