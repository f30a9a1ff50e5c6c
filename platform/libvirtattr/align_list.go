package libvirtattr

import (
	"maps"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
)

// list finds each item's counterparts: Remote's through Previous, which libvirt
// made it from, and Echo's through Applied.
func (a aligner) list(s sides, path string, l list) {
	config := itemsOf(s.config, path)
	previous, remote := itemsOf(s.previous, path), itemsOf(s.remote, path)
	applied, echo := itemsOf(s.applied, path), itemsOf(s.echo, path)
	echoed := l.pair(applied, echo, sentAndRead)
	made := l.pairByEcho(previous, remote, applied, echoed)
	inPrevious, inRemote := l.trace(config, previous, remote, made, a.newItems)
	inApplied, inEcho := l.trace(config, applied, echo, echoed, strangers)

	positions := map[*item]string{}
	for _, it := range config {
		counterparts := []*item{inPrevious[it], inApplied[it], inRemote[it], inEcho[it]}
		nodes := make([]*node, len(counterparts))
		for i, counterpart := range counterparts {
			if counterpart != nil {
				positions[counterpart], nodes[i] = it.name, counterpart.node
				if l.key != "" { // 01 is vCPU 1
					counterpart.put(l.key, it.at(l.key))
				}
			}
		}
		a.element(sides{it.node, nodes[0], nodes[1], nodes[2], nodes[3]}, path)
	}
	if !l.paired {
		return
	}
	free := 0
	if s.config != nil {
		free = len(s.config.children)
	}
	for _, it := range slices.Concat(previous, remote, applied, echo) {
		if _, ok := positions[it]; !ok {
			positions[it] = strconv.Itoa(free)
			free++
			if counterpart := made[it]; counterpart != nil {
				positions[counterpart] = positions[it]
			}
		}
	}
	renumber(s.previous, previous, positions)
	renumber(s.applied, applied, positions)
	renumber(s.remote, remote, positions)
	renumber(s.echo, echo, positions)
	if len(inPrevious) < len(previous) && s.remote.isList() {
		s.remote.kind = computeattr.Object // in an array, the items after a removed one would move
	}
	if l.ordered {
		reservePlaces(s.remote, config, inRemote)
	}
}

// pairByEcho pairs previous with remote. Where the echo shows the name that
// libvirt generated for an item, somebody else's item cannot pass for it.
func (l list) pairByEcho(previous, remote, applied []*item, echoed pairs) pairs {
	sent := l.pair(previous, applied, versions)
	named := make([]*item, len(previous))
	for i, it := range previous {
		named[i] = it
		if read := echoed[sent[it]]; read != nil && read.values[l.name] != "" && it.values[l.name] == "" {
			named[i] = &item{it.node, maps.Clone(it.values)}
			named[i].values[l.name] = read.values[l.name]
		}
	}
	made, found := pairs{}, l.pair(named, remote, sentAndRead)
	for i, it := range previous {
		if found[named[i]] != nil {
			made[it] = found[named[i]]
		}
	}
	return made
}

// trace pairs config with what was sent earlier, and with what libvirt made of
// that. made pairs those two.
func (l list) trace(config, sent, read []*item, made pairs, newItems relation) (inSent, inRead pairs) {
	inSent, inRead = pairs{}, l.byName(config, read) // a name outranks history
	origin := pairs{}
	for from, to := range made {
		origin[to] = from
	}
	for it, counterpart := range inRead {
		if origin[counterpart] != nil {
			inSent[it] = origin[counterpart]
		}
	}
	unnamed, _ := inRead.unpaired(config, nil)
	_, unclaimed := inSent.unpaired(nil, sent)
	for it, earlier := range l.pair(unnamed, unclaimed, versions) {
		if inSent[it] = earlier; made[earlier] != nil {
			inRead[it] = made[earlier]
		}
	}
	added, others := inRead.unpaired(config, read)
	_, others = made.unpaired(nil, others)
	maps.Copy(inRead, l.pair(added, others, newItems))
	return inSent, inRead
}

// renumber turns an array into an object of positions, if any item moves.
func renumber(list *node, items []*item, positions map[*item]string) {
	if !slices.ContainsFunc(items, func(it *item) bool { return it.name != positions[it] }) || !list.isList() {
		return
	}
	list.kind, list.children = computeattr.Object, nil
	for _, it := range items {
		it.name, list.children = positions[it], append(list.children, it.node)
	}
}

func (n *node) isList() bool {
	return n != nil && !n.isScalar() && !slices.ContainsFunc(n.children, func(child *node) bool { return !isPosition(child.name) })
}

// reservePlaces puts a null where a new item belongs before one that libvirt
// has. It would otherwise come last, which reads as a change of order.
func reservePlaces(remote *node, config []*item, inRemote pairs) {
	if !remote.isList() {
		return
	}
	var waiting []*node
	for _, it := range config {
		if inRemote[it] == nil {
			waiting = append(waiting, &node{name: it.name, kind: computeattr.Null})
		} else if len(waiting) > 0 {
			at := slices.Index(remote.children, inRemote[it].node)
			remote.kind, remote.children, waiting = computeattr.Object, slices.Insert(remote.children, at, waiting...), nil
		}
	}
}
