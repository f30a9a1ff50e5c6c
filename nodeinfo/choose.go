package nodeinfo

import (
	"cmp"
	"slices"
)

// Choice is what [Choose] found out about one host.
type Choice struct {
	// Index is the host's position among those given.
	Index int
	// Err is nil if the host can run the guest and has room. Otherwise it is the
	// error that [Placer.Place] would return.
	Err error
}

// Choose ranks hosts for a guest, and changes none of them. Call Place on the one
// that you take. The suitable hosts come first, in this order:
//
//  1. the one that the guest is already on, whose name or id is the request's Host;
//  2. those with the fewest findings from [Info.Check];
//  3. those on which the guest needs the fewest cells;
//  4. those with the most free cores.
//
// The error is for a request that is invalid on any host.
func Choose(r Request, hosts ...*Placer) ([]Choice, error) {
	guest, err := r.validate()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(hosts, (*Placer).isZero) {
		return nil, errZeroPlacer
	}
	var suitable, others []Choice
	ranks := make([]rank, len(hosts))
	for n, host := range hosts {
		if ranks[n], err = host.rank(r, guest); err != nil {
			others = append(others, Choice{n, err})
		} else {
			suitable = append(suitable, Choice{Index: n})
		}
	}
	slices.SortStableFunc(suitable, func(a, b Choice) int { return ranks[a.Index].compare(ranks[b.Index]) })
	return append(suitable, others...), nil
}

// rank is how well a host suits a guest.
type rank struct{ moves, findings, cells, freeCores int }

func (a rank) compare(b rank) int {
	return cmp.Or(a.moves-b.moves, a.findings-b.findings, a.cells-b.cells, b.freeCores-a.freeCores)
}

func (p *Placer) rank(r Request, guest guestCPU) (rank, error) {
	findings, err := p.admit(r, guest)
	if err != nil {
		return rank{}, err
	}
	result := rank{moves: 1, findings: len(findings), cells: 1, freeCores: len(p.cores)}
	if r.Host != "" && (r.Host == p.host.Name || r.Host == p.host.ID) {
		result.moves = 0
	}
	if offers := p.offers(r); !oneCellHasRoom(r, offers) {
		search := p.fewestCells(r, offers)
		if search == nil {
			return rank{}, r.doesNotFit(p.shortage(r))
		}
		result.cells = search.count
	}
	return result, nil
}
