package kubevirtattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// CreateRequest returns the VirtualMachine to post for a configuration. It holds
// secrets as they are.
func (f Flavor) CreateRequest(name string, config computeattr.Blob) (computeattr.Blob, error) {
	initial, err := f.Rules().Initial(config)
	d := document{initial.Edit()}
	d.Fail(err)
	if !d.has(devicesPath) { // The API requires it, even if it is empty.
		d.Set(devicesPath, computeattr.Blob{})
	}
	vm := d.forAPI()
	vm.Remove(versionPath)
	vm.Set("/metadata/name", name)
	vm.Set("/apiVersion", "kubevirt.io/v1")
	vm.Set("/kind", "VirtualMachine")
	return vm.Blob()
}

// UpdateRequest returns a plan as a JSON merge patch of the VirtualMachine, with secrets as they are. It is empty
// if the plan is. If Remote has a resourceVersion, the patch names it, so that no other client's edit is lost.
func (f Flavor) UpdateRequest(plan computeattr.Plan) (computeattr.Blob, error) {
	if err := plan.Refusal(); err != nil || plan.IsEmpty() {
		return computeattr.Blob{}, err
	}
	changes, err := computeattr.Parse(plan.MergePatch())
	if err != nil {
		return computeattr.Blob{}, err
	}
	in := plan.Input()
	p := patch{document: document{changes.Edit()}, before: in.Remote, after: plan.Merged()}
	p.keepObject(devicesPath) // The API requires it, even if it is empty.
	if plansVM(in) {
		p.keepObject(vmPath + annotationsPath) // It may hold one that Parse left out.
		p.keepObject(vmPath + "/spec/template")
	}
	p.orderAsWritten(in.Config)
	if f == Harvester {
		if p.has(socketsPath) { // The plan has refused sockets above a ceiling of the user's own.
			p.raiseMaxSockets(p.after)
		}
		p.keepCPUManager()
	}
	if version, ok := in.Remote.Get(vmPath + versionPath); ok {
		p.Set(vmPath+versionPath, version)
	}
	return p.forAPI().Blob()
}

// EditRequest is [Flavor.UpdateRequest] from the server's document to an edited one, such as [Flavor.ApplyCPU] gives.
func (f Flavor) EditRequest(base, edited computeattr.Blob) (computeattr.Blob, error) {
	d := document{edited.Edit()}
	if vm, ok := base.Get(vmPath); ok && !d.has(vmPath) {
		d.Set(vmPath, vm) // A plan's merged document may leave it out, which removes nothing.
	}
	if f == Harvester && preset.At(base, maxSocketsPath).Equal(preset.At(edited, maxSocketsPath)) {
		d.raiseMaxSockets(edited)
	}
	edited, err := d.Blob()
	if err != nil {
		return computeattr.Blob{}, err
	}
	plan, err := preset.PlanEdit(f.Rules(), base, edited)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return f.UpdateRequest(plan)
}

// patch is a merge patch that turns one document into another.
type patch struct {
	document
	before, after computeattr.Blob
}

// keepObject makes the patch empty the object at path, and those above it, where
// it would remove them.
func (p patch) keepObject(path string) {
	if path == "" || preset.Has(p.after, path) {
		return
	}
	p.keepObject(parentOf(path))
	if old, existed := p.before.Get(path); existed {
		p.Set(path, computeattr.Blob{})
		for key := range old.Members() {
			p.Set(path+computeattr.Pointer(key), nil)
		}
	}
}

// devicesOf gives the list of devices that each of two other lists serves.
var devicesOf = map[string]string{volumesPath: disksPath, "/networks": devicesPath + "/interfaces"}

// orderAsWritten puts the user's items in the user's order, as a create would, in
// each list that is sent or whose devices are. Only the order of devices is a change by itself.
func (p patch) orderAsWritten(config computeattr.Blob) {
	lists, err := KubeVirt.Rules().Items(computeattr.Input{Config: config, Remote: p.after})
	p.Fail(err)
	for _, path := range slices.Sorted(maps.Keys(lists)) {
		var written []int
		for _, item := range lists[path] {
			if item.Remote >= 0 {
				written = append(written, item.Remote)
			}
		}
		if isSent := p.has(path) || p.has(cmp.Or(devicesOf[path], path)); !isSent || slices.IsSorted(written) {
			continue
		}
		list := preset.At(p.after, path)
		items := maps.Collect(list.Items())
		p.Set(path, list)
		for i, place := range slices.Sorted(slices.Values(written)) {
			p.Set(path+"/"+strconv.Itoa(place), items[written[i]])
		}
	}
}

// forAPI turns a document, or a merge patch of one, into a VirtualMachine or a patch of that.
func (d document) forAPI() *computeattr.Editor {
	d.quoteFractions("", d.value(""))
	rest, err := computeattr.From(preset.At(d, vmPath))
	d.Remove(vmPath)
	vm := rest.Edit()
	vm.Fail(cmp.Or(d.Err(), err))
	if spec := d.value(""); spec.String() != "{}" {
		vm.Set(specPath, spec)
	}
	return vm
}

// quoteFractions writes a quantity such as 0.5 as a string. The only numbers
// that the API takes are integers.
func (d document) quoteFractions(path string, value computeattr.Value) {
	isFraction := value.Kind() == computeattr.Number && strings.ContainsAny(value.Text(), ".eE")
	if isFraction && KubeVirt.Rules().At(path).Quantity != "" {
		d.Set(path, value.Text())
	}
	for key, member := range value.Members() {
		d.quoteFractions(path+computeattr.Pointer(key), member)
	}
	for i, item := range value.Items() {
		d.quoteFractions(path+"/"+strconv.Itoa(i), item)
	}
}
