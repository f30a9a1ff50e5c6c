package proxmoxattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// No config shows these keys.
const (
	// sourceKeys say what the guest is made from.
	sourceKeys = "archive ostemplate"
	// fixedKeys are settings that only the create call takes.
	fixedKeys = "vmid node pool ha-managed password ssh-public-keys"
	// callOptions say how a call does its work, and are no setting.
	callOptions = "start unique force storage bwlimit live-restore import-working-storage restore ignore-unpack-errors"
)

// neverSent are the keys that a pasted config or call may have, and the create call lacks.
const neverSent = "digest meta parent snaptime runningmachine runningcpu running-nets-host-mtu skiplock background_delay"

// unshown is the rule for a value that only the create call sees. To blank it is to drop it.
var unshown = rule{WriteOnly: true, Forget: true, Equal: preset.OrChosen(preset.SameScalar), Off: []string{"reset"}}

func creationRules() []rule {
	return []rule{
		{Path: callOptions + " " + neverSent, Ignore: true},
		pve.For(fixedKeys, unshown),
		{Path: sourceKeys, Forget: true, Equal: unshown.Equal, Off: []string{"reset", "echo"}},
		{Path: sourceKeys + " vmid", EffectOf: replaceUnlessNew},
		{Path: "/unprivileged", Forget: true},
	}
}

func replaceUnlessNew(t computeattr.Transition) computeattr.Effect {
	if t.Old.Kind() == computeattr.Absent && t.Input.Remote.IsEmpty() {
		return computeattr.Live
	}
	return computeattr.Replace
}

// recallCreation fills in what the guest was made with, which only the last apply
// tells. Without one, as after an import, the first value seen is taken on trust.
func recallCreation(in computeattr.Input, remote, previous *computeattr.Editor) {
	isFirstApply := in.Applied.IsEmpty() && in.Echo.IsEmpty()
	for key, wanted := range in.Config.Members() {
		path, owned := computeattr.Pointer(key), textOf(in.Previous, key)
		switch {
		case isDiskKey(key):
			// The last apply says nothing about a disk that a failed update has made since.
			isNew := isFirstApply || textOf(in.Applied, key)+textOf(in.Echo, key) == ""
			image := diskAt(key, wanted.Text()).Get("import-from")
			if image != "" && isNew && diskAt(key, owned).Get("import-from") == "" {
				previous.Set(path, strings.TrimPrefix(owned+",import-from="+image, ","))
			}
		case pve.IsOneOf(key, fixedKeys):
			if isFirstApply && owned == "" {
				previous.Set(path, wanted)
			}
		case pve.IsOneOf(key, sourceKeys) && !in.Remote.IsEmpty():
			// Shown in Remote, because a write-only value that is new would never replace a guest.
			if source := cmp.Or(textOf(in.Applied, key), owned); source != "" {
				remote.Set(path, source)
			} else if isFirstApply || wanted.Text() == "" {
				remote.Set(path, wanted)
			}
		}
	}
}

// createRound sends even the values that are defaults: they override a backup's.
func createRound(config computeattr.Blob) (round, error) {
	checked, planErr := Rules().Plan(computeattr.Input{Config: config})
	initial, initialErr := Rules().Initial(config)
	everything, everythingErr := computeattr.Rules{}.Plan(computeattr.Input{Config: initial})
	settings, err := pve.Changed(everything, "")
	if err := cmp.Or(planErr, initialErr, everythingErr, err, checked.Refusal()); err != nil {
		return round{}, err
	}
	isRestore := textOf(config, "archive") != ""
	hasSource := isRestore || textOf(config, "ostemplate") != ""
	r := round{config: configOf(config)}
	var now []pve.Setting
	for _, s := range settings {
		switch {
		case s.After == "" || pve.IsOneOf(s.Key, neverSent):
		case pve.IsOneOf(s.Key, "force unique") && (s.After == "0" || !hasSource): // The server takes them only with a source.
		case isDiskKey(s.Key) && isRestore: // A restore takes no disk.
			r.postpone(s)
		default:
			now = append(now, s)
		}
	}
	return r.with(now)
}
