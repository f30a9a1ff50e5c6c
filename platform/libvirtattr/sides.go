package libvirtattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// sides holds one element as each of a plan's documents has it. Any of them may be nil.
type sides struct {
	config, previous, remote, echo *node
	path                           string
}

// writtenOver returns in with the edited trees in place of its documents.
func (s sides) writtenOver(in computeattr.Input) (_ computeattr.Input, err error) {
	for document, tree := range map[*computeattr.Blob]*node{
		&in.Config: s.config, &in.Previous: s.previous, &in.Remote: s.remote, &in.Echo: s.echo, &in.Applied: treeOf(in.Applied),
	} {
		// A document that was not given stays so, since the planner tells that from {}.
		if err == nil && (!document.IsEmpty() || len(tree.all()) > 0) {
			*document, err = tree.blob()
		}
	}
	return in, err
}

func (s sides) at(path string) sides {
	return sides{s.config.at(path), s.previous.at(path), s.remote.at(path), s.echo.at(path), pathTo(s.path, path)}
}

// members returns what the user has set in the element, now or earlier.
func (s sides) members() (members []sides) {
	config, previous, remote, echo := s.config.byName(), s.previous.byName(), s.remote.byName(), s.echo.byName()
	for _, child := range slices.Concat(s.config.all(), s.previous.all()) {
		if name := child.name; child == cmp.Or(config[name], previous[name]) {
			members = append(members, sides{config[name], previous[name], remote[name], echo[name], pathTo(s.path, name)})
		}
	}
	return members
}

func (s sides) name() string { return cmp.Or(s.config, s.previous).name }

// pairItems asks the planner which list items are the same, and gives each one name
// in all the documents, so that a path leads to it in any of them. The name is the
// item's position in Config, or a later one. Names are not written out, so no item moves.
func (s sides) pairItems(rules computeattr.Rules, in computeattr.Input) error {
	// The planner reports only Config's lists, so devices that all go get an empty one.
	asked := s
	asked.config = s.config.clone("")
	for _, devices := range s.at("devices").members() {
		if devices.config == nil && devices.previous.isList() {
			asked.config.put("devices/"+devices.name(), newList("", nil))
		}
	}
	in, err := asked.writtenOver(in)
	if err != nil {
		return err
	}
	paired, err := rules.Items(in)
	if err == nil {
		s.nameItemsBeneath("", paired)
	}
	return err
}

func (s sides) nameItemsBeneath(pointer string, paired map[string][]computeattr.Item) {
	if items, ok := paired[pointer]; ok {
		nameItems(s.previous, items, func(item computeattr.Item) int { return item.Previous })
		nameItems(s.remote, items, func(item computeattr.Item) int { return item.Remote })
		nameItems(s.echo, items, func(item computeattr.Item) int { return item.Echo })
	}
	if len(s.path) > longestPath || s.config == nil && s.path != "/devices" {
		return
	}
	for _, member := range s.members() {
		member.nameItemsBeneath(pointer+computeattr.Pointer(member.name()), paired)
	}
}

func nameItems(list *node, items []computeattr.Item, positionOf func(computeattr.Item) int) {
	if !list.isList() {
		return
	}
	for position, item := range list.children {
		item.name = decimal(len(items) + position)
	}
	for i, item := range items {
		if position := positionOf(item); position >= 0 {
			list.children[position].name = decimal(i)
		}
	}
}
