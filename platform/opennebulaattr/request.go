package opennebulaattr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Request holds the templates for the two calls that update a VM, with secrets as they are. An empty one
// means that its call is not needed.
type Request struct {
	// Resize is for one.vm.resize. It has only what changes.
	Resize string
	// UpdateConf is for one.vm.updateconf in replace mode (type 0). That mode
	// erases the sections left out, so the unchanged ones are sent back.
	UpdateConf string
}

// Call is one call of a [Request].
type Call struct {
	// Method is one.vm.resize, or one.vm.updateconf, whose type must be 0.
	Method string
	// Template is the argument that follows the VM's id.
	Template string
	// WaitWhile is the LCM_STATE that one.vm.info shows while a running VM carries
	// out the call. Until it has left that state, the server fails the next call.
	WaitWhile int
}

// Calls returns the calls that are needed, in order. Your own calls for an [UnsentError] go before them,
// since OS/BOOT may name a new disk, and CONTEXT may read a new attribute.
func (r Request) Calls() []Call {
	const hotplug, hotplugResize = 17, 66
	calls := []Call{{"one.vm.resize", r.Resize, hotplugResize}, {"one.vm.updateconf", r.UpdateConf, hotplug}}
	return slices.DeleteFunc(calls, func(c Call) bool { return c.Template == "" })
}

// UnsentError lists the changes that a [Request] cannot carry, such as those of disks, NICs and user attributes.
type UnsentError struct {
	Changes []computeattr.Change
}

// Error names each change by its path, with the advice for one that is refused.
func (e *UnsentError) Error() string {
	described := make([]string, len(e.Changes))
	for i, change := range e.Changes {
		described[i] = string(change.Op) + " " + change.Path
		if change.Effect == computeattr.Replace {
			described[i] += " (needs a new VM)"
		} else if change.Advice != "" {
			described[i] += " (" + change.Advice + ")"
		}
	}
	return "neither one.vm.resize nor one.vm.updateconf can carry: " + strings.Join(described, ", ")
}

// UpdateRequest returns the calls that carry out a plan made with [Rules] against the VM's whole template.
//
// If some changes need another call or a new VM, or are refused, the error is an [*UnsentError], and the
// Request is valid for the other changes. A section goes with all its changes or with none.
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	in, changes := plan.Input(), plan.Changes()
	touched, heldBack := names{}, names{}
	for _, change := range changes {
		name, key := namesOf(change.Path)
		if change.Effect == computeattr.Refused && preset.IsAmong(name, resizedNames) {
			return Request{}, preset.ErrorAt(change.Path, "%s", change.Advice)
		}
		touched[name], touched[name+"/"+key] = true, true
		heldBack[name] = heldBack[name] || change.Effect == computeattr.Refused || change.Effect == computeattr.Replace
	}
	var sizes computeattr.Editor
	var unsent []computeattr.Change
	resizes, sent := touched["CPU"] || touched["VCPU"] || touched["MEMORY"], names{}
	for _, change := range changes {
		switch name, _ := namesOf(change.Path); {
		case heldBack[name]:
			unsent = append(unsent, change)
		case preset.IsAmong(name, resizedNames):
			sizes.Set("/"+name, lookup(in.Config, name))
		case preset.IsAmong(name, confNames):
			sent[name] = true
		case resizes && preset.IsAmong(name, "TOPOLOGY NUMA_NODE"): // The server works these out again.
		default:
			unsent = append(unsent, change)
		}
	}
	resize, resizeErr := requestText(&sizes, in, nil)
	conf, confErr := confTemplate(plan, sent, touched)
	request := Request{Resize: resize, UpdateConf: conf}
	if err := errors.Join(resizeErr, confErr); err != nil {
		return Request{}, err
	}
	if unsent != nil {
		return request, &UnsentError{Changes: unsent}
	}
	return request, nil
}

// EditRequest is [UpdateRequest] from the server's document to an edited one, such as [ApplyCPU] gives.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}

// confTemplate returns the template for one.vm.updateconf: the server's own sections, with the changes of those
// that are sent. The merged ones would lack an encrypted password that the user does not set.
// touched has each NAME and NAME/KEY that changes, where an empty key stands for all.
func confTemplate(plan computeattr.Plan, sent, touched names) (string, error) {
	if len(sent) == 0 {
		return "", nil
	}
	in, verbatim := plan.Input(), names{}
	// The calls for NICs go first, and outdate the ETHn keys. Under NETWORK the server writes them again.
	dropsNICKeys := (touched["NIC"] || touched["NIC_ALIAS"]) && isOn(valueAfter(in, "CONTEXT", "NETWORK"))
	// The server may not read its own expansion of a variable, so that is sent as the user wrote it.
	for key, value := range lookup(in.Config, "CONTEXT").Members() {
		key = strings.ToUpper(key)
		if variablesIn(value.Text()) != nil && checkContextText(key, value.Text(), in) == nil && !nicKey.MatchString(key) {
			touched["CONTEXT/"+key] = true
		}
	}
	var conf computeattr.Editor
	for name := range strings.FieldsSeq(confNames) {
		if name == "CONTEXT" && sent[name] {
			conf.Set("/CONTEXT", computeattr.Blob{}) // Left out, it would keep its keys.
		} else if !sent[name] && !preset.IsAmong(name, erasedNames) {
			continue
		}
		isChanged := func(key string) bool {
			return sent[name] && (touched[name+"/"] || touched[name+"/"+strings.ToUpper(key)])
		}
		for key, value := range lookup(in.Remote, name).Members() {
			isOutdated := name == "CONTEXT" && dropsNICKeys && nicKey.MatchString(strings.ToUpper(key))
			if !isChanged(key) && !isOutdated {
				conf.Set(computeattr.Pointer(name, key), value)
				verbatim[name+"/"+strings.ToUpper(key)] = true
			}
		}
		for key, value := range lookup(plan.Merged(), name).Members() {
			if isChanged(key) {
				conf.Set(computeattr.Pointer(name, key), value)
			}
		}
	}
	text, err := requestText(&conf, in, verbatim)
	return cmp.Or(text, "CPU_MODEL=[]\n"), err // If all is to be erased, "" would mean no call.
}

// requestText prefers template text. But a value that was stored through XML may be one that text cannot quote.
func requestText(e *computeattr.Editor, in computeattr.Input, verbatim names) (string, error) {
	doc, err := e.Blob()
	if err != nil {
		return "", err
	}
	t := format(doc, in, verbatim)
	if t.text.err != nil {
		return t.xml.result()
	}
	return t.text.result()
}
