package computeattr

import "slices"

// Item is one item of a list: its position in each document's list, or -1 where
// that lacks it. In a list that is spelt as an object, the position is the key.
type Item struct {
	Previous, Config, Remote, Applied, Echo int
}

// Items returns which items a plan takes for the same, for every list in Config
// that is KeyedBy or Indexed. The map's keys are JSON Pointers into Config. A list
// has Config's items in order, and then those that Config dropped.
//
// Items does not call [Rule.Prepare], so that function may call Items.
func (r Rules) Items(in Input) (map[string][]Item, error) {
	top, lists := r.startUnprepared(in), map[string][]Item{}
	top.findItems(lists)
	if top.err != nil {
		return nil, top.err
	}
	return lists, nil
}

var declaresList = named("keyed_by", "indexed")

func (p place) findItems(lists map[string][]Item) {
	p = p.open()
	sh := p.shapeOf(p.config)
	if !p.reaches(declaresList) || !p.isShared(sh) {
		return
	}
	c := p.pair(sh)
	if sh != object {
		l, pointer := c.order(), p.pointer()
		for _, it := range append(l.lacking(inConfig), l.lacking(inPrevious, inConfig)...) {
			number := it.row.number
			item := Item{number(inPrevious), number(inConfig), number(inRemote), number(inApplied), number(inEcho)}
			lists[pointer] = append(lists[pointer], item)
		}
	}
	c.eachConfigured(func(m member) { m.findItems(lists) })
}

func (r *row) number(d document) int {
	if !r.has(d) {
		return -1
	}
	return r[d].number
}

// Pair returns, for each item of a list in Config, the position of the same item
// in Remote's, or -1. pointer is where the list lies. It fails as [Rules.Plan]
// does on a key that is missing or stands twice.
func (r Rules) Pair(pointer string, config, remote Value) ([]int, error) {
	keys, err := SplitPointer(pointer)
	if err != nil {
		return nil, &Error{Path: pointer, Err: err}
	}
	list := place{scope: r.rootScope(), walk: &walk{}}
	for _, key := range keys {
		parent := list
		list.scope, list.name, list.parent = list.child(key), key, &parent
	}
	c := list.with(sides{config: config.node, remote: remote.node}).pair(list.shapeOf(config.node))
	positions := slices.Repeat([]int{-1}, config.node.Len())
	c.eachConfigured(func(m member) {
		if m.remote.IsSet() {
			positions[c.config.Found] = c.remote.Found
		}
	})
	if list.err != nil {
		return nil, list.err
	}
	return positions, nil
}
