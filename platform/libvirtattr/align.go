package libvirtattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// sides are one element in each of a plan's documents.
type sides struct{ config, previous, applied, remote, echo *node }

func (s sides) each(f func(*node) *node) sides {
	return sides{f(s.config), f(s.previous), f(s.applied), f(s.remote), f(s.echo)}
}

func (s sides) at(path string) sides { return s.each(func(n *node) *node { return n.at(path) }) }

// members returns what the user has set, now or earlier, with its counterparts.
// The items of a keyed list are found by position too, so this serves aligned lists only.
func (s sides) members() []sides {
	config, previous, applied, remote, echo := s.config.byName(), s.previous.byName(), s.applied.byName(), s.remote.byName(), s.echo.byName()
	var members []sides
	seen := map[string]bool{}
	for _, child := range slices.Concat(s.config.all(), s.previous.all()) {
		if name := child.name; !seen[name] {
			seen[name], members = true, append(members, sides{config[name], previous[name], applied[name], remote[name], echo[name]})
		}
	}
	return members
}

func (s sides) name() string {
	if s.config != nil {
		return s.config.name
	}
	return s.previous.name
}

// align prepares the documents for the rules, which see one value at a time. It
//   - gives the items of a list without keys the positions that they have in Config,
//   - writes out what libvirt implies (implied.go), and what it dropped (resend.go),
//   - takes out of Remote what libvirt derived from a value that changes (derived.go).
func align(in computeattr.Input) (computeattr.Input, error) {
	s := sides{treeOf(in.Config), treeOf(in.Previous), treeOf(in.Applied), treeOf(in.Remote), treeOf(in.Echo)}
	if err := cmp.Or(checkForm(s.config), checkForm(s.remote)); err != nil {
		return in, err
	}
	a := aligner{newItems: strangers, isEdited: !in.Config.Equal(in.Applied)}
	if in.Previous.IsEmpty() {
		a.newItems = unknown
	}
	a.element(s, "")

	var errs [5]error
	in.Config, errs[0] = s.config.blob()
	in.Previous, errs[1] = s.previous.blob()
	in.Applied, errs[2] = s.applied.blob()
	in.Remote, errs[3] = s.remote.blob()
	in.Echo, errs[4] = s.echo.blob()
	return in, cmp.Or(errs[:]...)
}

// checkForm refuses a document that is no domain in the form of ParseXML.
func checkForm(domain *node) error {
	if domain.child("domain") != nil {
		return fault.At("/domain", "the document is what lies inside <domain>; read it with ParseXML")
	}
	_, err := formatElement("domain", domain)
	return err
}

type aligner struct {
	newItems relation
	isEdited bool
}

func (a aligner) element(s sides, path string) {
	if s.config == nil && isOwnedWhole(s.previous, path) {
		removeWhole(s, path)
		return
	}
	writeImplied(s, path)
	if a.isEdited {
		resend(s, path)
	}
	for _, member := range s.members() {
		inner := pathTo(path, member.name())
		switch l, repeats := lists()[inner]; {
		case path == "/metadata" || strings.ContainsAny(member.name()[:min(1, len(member.name()))], "@#") || l.whole:
		case repeats:
			a.list(member, inner, l)
		default:
			a.element(member, inner)
		}
	}
	dropDerived(s, path)
}
