package computeattr_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var listHistories = flag.Int("histories", 1000, "how many histories TestListModel runs")

// The model check plays a user, a server and others against one list. Its oracle
// is what the server holds: every disk has a tag that only the test can see.

type disk struct {
	Name   string `json:"name"`
	Size   int    `json:"size,omitempty"`
	Bus    string `json:"bus,omitempty"`
	Secret string `json:"secret,omitempty"`
	ID     string `json:"id,omitempty"`

	tag int // The user's disks have positive tags.
}

type disks struct {
	Note  int    `json:"note"`
	Disks []disk `json:"disks"`
}

var listRules = map[string]computeattr.Rule{
	"undeclared": {Path: "/disks", Off: []string{"keyed_by"}},
	"keyed":      {Path: "/disks", KeyedBy: []string{"name"}},
	"ordered":    {Path: "/disks", KeyedBy: []string{"name"}, Ordered: true},
	"ranked":     {Path: "/disks", Indexed: true, Ranked: true},
}

type listModel struct {
	*testing.T
	random *rand.Rand
	list   string
	rules  computeattr.Rules
	// These are the server's habits.
	sorts, adds, respells bool

	config, applied, server disks
	state                   computeattr.Blob
	last                    computeattr.Outcome
	count                   int
	log                     []string
}

func (m *listModel) blob(d disks) computeattr.Blob {
	b, err := computeattr.From(d)
	require.NoError(m, err)
	return b
}

func (m *listModel) read() computeattr.Blob {
	answer := disks{m.server.Note, slices.Clone(m.server.Disks)}
	for i := range answer.Disks {
		if answer.Disks[i].Secret != "" {
			answer.Disks[i].Secret = "******"
		}
	}
	return m.blob(answer)
}

func (m *listModel) newDisk(prefix string) disk {
	m.count++
	d := disk{Name: fmt.Sprint(prefix, m.random.IntN(90)+10, "x", m.count), Size: 3 * (1 + m.random.IntN(3)), tag: m.count}
	if m.random.IntN(2) == 0 {
		d.Bus = []string{"Virtio", "Sata"}[m.random.IntN(2)]
	}
	return d
}

func (m *listModel) editConfig() {
	list := slices.Clone(m.config.Disks)
	i, j := m.random.IntN(max(len(list), 1)), m.random.IntN(max(len(list), 1))
	switch action := m.random.IntN(7); {
	case action < 2 || len(list) == 0:
		d := m.newDisk("Disk")
		if action == 0 {
			d.Secret = fmt.Sprint("secret", d.tag)
		}
		list = slices.Insert(list, m.random.IntN(len(list)+1), d)
	case action == 2:
		list = slices.Delete(list, i, i+1)
	case action == 3:
		list[i], list[j] = list[j], list[i]
	case action == 4:
		list[i].Size = 3 * (1 + m.random.IntN(3))
	case action == 5:
		list[i].Secret = fmt.Sprint("secret", list[i].tag, "-", m.random.IntN(9))
	default:
		m.config.Note++
	}
	m.config.Disks = list
}

func (m *listModel) changeOutside() {
	list := slices.Clone(m.server.Disks)
	i := m.random.IntN(max(len(list), 1))
	switch action := m.random.IntN(3); {
	case action == 0 || len(list) == 0:
		d := m.newDisk("other")
		d.tag, d.ID = -d.tag, fmt.Sprint("id-", d.tag)
		list = slices.Insert(list, m.random.IntN(len(list)+1), d)
	case action == 1:
		list = slices.Delete(list, i, i+1)
	default:
		list[i].Size = 3 * (1 + m.random.IntN(3))
	}
	m.server.Disks = list
	m.sort()
}

func (m *listModel) sort() {
	if m.sorts {
		slices.SortFunc(m.server.Disks, func(a, b disk) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	}
}

func tagged(list []disk, tag int) (disk, bool) {
	i := slices.IndexFunc(list, func(d disk) bool { return d.tag == tag })
	if i < 0 {
		return disk{}, false
	}
	return list[i], true
}

func (m *listModel) isEdited(tag int) bool {
	was, _ := tagged(m.applied.Disks, tag)
	is, _ := tagged(m.config.Disks, tag)
	return was != is
}

// store takes a whole list, as a PUT does, and checks that no id or secret has moved.
func (m *listModel) store(request computeattr.Blob) {
	var sent disks
	require.NoError(m, json.Unmarshal([]byte(request.String()), &sent))
	tags := map[string]int{}
	for _, d := range slices.Concat(m.config.Disks, m.server.Disks) {
		tags[strings.ToLower(d.Name)] = d.tag
	}
	for i := range sent.Disks {
		d := &sent.Disks[i]
		d.tag = tags[strings.ToLower(d.Name)]
		held, _ := tagged(m.server.Disks, d.tag)
		// Without a key, an item that changed or went can pass for another that changed or came.
		isRenamed := m.list == "ranked" && m.isEdited(d.tag) && slices.ContainsFunc(m.server.Disks, func(old disk) bool {
			return old.ID == d.ID && old.tag > 0 && m.isEdited(old.tag)
		})
		require.True(m, d.ID == "" || d.ID == held.ID || isRenamed, "an id moved to %s\n%s", d.Name, m)
		wanted, _ := tagged(m.config.Disks, d.tag)
		require.Equal(m, wanted.Secret, d.Secret, "a secret moved to or from %s\n%s", d.Name, m)
		if m.count++; d.ID == "" {
			d.ID = cmp.Or(held.ID, fmt.Sprint("id-", m.count))
		}
		if m.respells {
			d.Name, d.Bus = strings.ToLower(d.Name), strings.ToLower(d.Bus)
		}
	}
	if _, hasOwn := tagged(sent.Disks, 0); m.adds && !hasOwn {
		sent.Disks = slices.Insert(sent.Disks, 0, disk{Name: "cloudinit", Size: 3, ID: "id-own"})
	}
	if m.list != "undeclared" {
		for _, d := range m.server.Disks {
			_, isKept := tagged(sent.Disks, d.tag)
			require.True(m, isKept || d.tag > 0, "%s was not the user's to remove\n%s", d.Name, m)
		}
	}
	m.server = sent
	m.sort()
}

// lacks says what the server lacks of the configuration, or has of what the user removed.
func (m *listModel) lacks() string {
	for _, wanted := range m.config.Disks {
		held, ok := tagged(m.server.Disks, wanted.tag)
		if !ok || held.Size != wanted.Size || held.Secret != wanted.Secret || !strings.EqualFold(held.Bus, wanted.Bus) {
			return wanted.Name
		}
	}
	own := slices.DeleteFunc(slices.Clone(m.server.Disks), func(d disk) bool { return d.tag <= 0 })
	inOrder := slices.EqualFunc(own, m.config.Disks, func(a, b disk) bool { return a.tag == b.tag })
	switch {
	case len(own) != len(m.config.Disks):
		return "a removal"
	case !inOrder && !m.sorts && m.list != "keyed" && m.list != "ranked":
		return "the order"
	case m.server.Note != m.config.Note:
		return "the note"
	}
	return ""
}

func (m *listModel) input() computeattr.Input {
	return computeattr.Input{Previous: m.state, Config: m.blob(m.config), Remote: m.read(), Applied: m.last.Applied, Echo: m.last.Echo}
}

func (m *listModel) String() string {
	in := m.input()
	return fmt.Sprintf("%s sorts=%t adds=%t respells=%t\n%s\nprevious %v\napplied  %v\necho     %v\nconfig   %v\nremote   %v",
		m.list, m.sorts, m.adds, m.respells, strings.Join(m.log, "\n"), in.Previous, in.Applied, in.Echo, in.Config, in.Remote)
}

func (m *listModel) refresh() {
	in := m.input()
	in.Config = m.state
	var err error
	m.state, err = m.rules.Refresh(in)
	require.NoError(m, err)
}

func (m *listModel) plan() computeattr.Plan {
	plan, err := m.rules.Plan(m.input())
	require.NoError(m, err, "%s", m)
	if lacks := m.lacks(); lacks != "" {
		require.False(m, plan.IsEmpty(), "the plan hides %s\n%s", lacks, m)
	}
	return plan
}

func (m *listModel) apply() {
	in, plan := m.input(), m.plan()
	if plan.Refusal() != nil {
		require.Equal(m, "ranked", m.list)
		m.config = m.applied
		return
	}
	if !plan.IsEmpty() {
		m.store(plan.Merged())
	}
	m.log = append(m.log, fmt.Sprint("applied ", in.Config, " to ", in.Remote))
	var err error
	m.last, err = m.rules.Outcome(in, m.read())
	require.NoError(m, err)
	m.state, m.applied = in.Config, m.config
	require.Empty(m, m.lacks(), "the apply did not carry everything\n%s", m)
	// A server that sorts cannot be told from one that ignored a new order.
	mayHaveIgnored := m.sorts && (m.list == "ordered" || slices.Equal(m.last.Ignored, []string{"/disks"}))
	if after := m.plan(); !mayHaveIgnored {
		require.True(m, after.IsEmpty() && len(after.Drift()) == 0, "the apply did not converge\n%v\n%s", after, m)
	}
}

func TestListModel(t *testing.T) {
	lists, rules := slices.Sorted(maps.Keys(listRules)), map[string]computeattr.Rules{}
	for name, rule := range listRules {
		rules[name] = computeattr.MustRules(echoEverywhere, rule, computeattr.Rule{Path: "/disks/*/secret", WriteOnly: true, Sensitive: true})
	}
	for seed := range *listHistories {
		m := listModel{T: t, random: rand.New(rand.NewPCG(uint64(seed), 19)), list: lists[seed%len(lists)], log: []string{fmt.Sprint("seed ", seed)}}
		m.rules, m.sorts, m.adds, m.respells = rules[m.list], seed>>2&1 == 1, seed>>3&1 == 1, seed>>4&1 == 1
		m.config.Note = 1
		for range 1 + m.random.IntN(3) {
			m.editConfig()
		}
		m.apply()
		for range 16 {
			switch m.random.IntN(8) {
			case 0, 1, 2:
				m.editConfig()
			case 3:
				m.changeOutside()
			case 4:
				m.refresh()
				m.plan()
			default:
				m.apply()
			}
		}
	}
}
