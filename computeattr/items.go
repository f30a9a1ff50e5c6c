package computeattr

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
	p := planner{root: r.rootScope(), input: in.withDefaults(), err: r.err}
	lists := map[string][]Item{}
	if p.findItems(p.root, p.begin(in), lists); p.err != nil {
		return nil, p.err
	}
	return lists, nil
}

var declaresList = named("keyed_by", "indexed")

func (p *planner) findItems(at *scope, v sides, lists map[string][]Item) {
	v = v.each(at.opened)
	sh := at.shapeOf(v.config)
	if !at.reaches(declaresList) || !at.isShared(sh) {
		return
	}
	var c childPairs
	if c.pair(p, at, sh, v); sh != object {
		l, pointer := c.order(), p.here().pointer()
		for _, it := range append(l.lacking(inConfig), l.lacking(inPrevious, inConfig)...) {
			number := it.row.number
			lists[pointer] = append(lists[pointer], Item{number(inPrevious), number(inConfig), number(inRemote), number(inApplied), number(inEcho)})
		}
	}
	c.eachConfigured(func(m member) {
		c.checkRemote(&m)
		p.findItems(m.at, m.sides, lists)
	})
}

func (r *row) number(d document) int {
	if !r.has(d) {
		return -1
	}
	return r[d].number
}
