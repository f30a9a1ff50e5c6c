package main

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// This file reads "Provider produced inconsistent result after apply". Each such
// error gives one path, and mostly the planned value and the one that came back.

const (
	quoted = `"(?:\\.|[^"\\])*"`
	step   = `\.[\w-]+|\[\d+\]|\[` + quoted + `\]`
	// A value ends at the first blank that is neither in a string nor after a separator.
	printed = `(null|cty\.\w+(?:\((?:` + quoted + `|[,:{] +|[^\s"])*\))?)`
)

var (
	// A colour code often loses its escape character when it is pasted.
	colourCode = regexp.MustCompile(`\x1b\[[\d;]*[A-Za-z]|(?:␛|\^\[|\\x1b|\\033|←|\x{fffd})?\[[\d;]+m`)
	// The box is also known as Windows' code pages show it.
	box     = regexp.MustCompile(`^(?:[\s>|]|[│╷╵]|â”‚|Γöé)+| [│╷╵]|[\s│]+$`)
	numbers = regexp.MustCompile(`\d`)

	pathStep = regexp.MustCompile(step)
	landmark = regexp.MustCompile(`When (applying changes to|expanding the plan for) ((?:` + quoted + `|[^\s,"])+)` +
		`|(?i:root (?:object|resource) was present)|(?:^|\s)((?:` + step + `)+): `)
	isMessage = regexp.MustCompile(`^(was|new|element|block|length|planned set|actual set|inconsistent|wrong final|final value) `).MatchString
	lengths   = regexp.MustCompile(`^(?:block count|block set length|length) changed from (\d+) to (\d+)`)
	wasAndNow = regexp.MustCompile(`^was +` + printed + `, but now +` + printed)
	element   = regexp.MustCompile(`^(new )?(?:element|block key) (\d+|` + quoted + `) has `)

	// An error does not say what the configuration sets.
	isNamedLikeID = regexp.MustCompile(`(?i)(id|mac|mac_?addr\w*|serial|wwn|key)(/address)?$|` + regexp.QuoteMeta(unprinted)).MatchString
)

// unwrap makes one line of a pasted text, without its colours, its box, and what
// a log has put before each line.
func unwrap(pasted string) string {
	var lines []string
	logPrefix := ""
	for line := range strings.Lines(strings.ReplaceAll(pasted, "\r", "\n")) {
		if logged, err := computeattr.Parse([]byte(line)); err == nil { // It is from apply -json.
			detail, _ := logged.Get("/diagnostic/detail")
			line = strings.ReplaceAll(detail.Text(), "\n", " ")
		}
		line = strings.ReplaceAll(colourCode.ReplaceAllString(line, ""), "\u00a0", " ")
		shape := numbers.ReplaceAllString(line, "0") // Times differ from line to line.
		if before, _, found := strings.Cut(shape, "When applying"); found && !strings.Contains(before, "Error:") {
			logPrefix = strings.TrimRight(before, " ")
		}
		if strings.HasPrefix(shape, logPrefix) && !strings.HasPrefix(line, "When") {
			line = line[len(logPrefix):]
		}
		if line = box.ReplaceAllString(line, ""); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

func resourcesOfErrors(pasted string) (resources []*resource, err error) {
	text, byAddress := unwrap(pasted), map[string]*resource{}
	address, isAboutApply, room := "resource", true, 2<<20
	for _, at := range landmark.FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 { // "Inconsistent final plan" compares two plans, and no answer of the server.
			address, isAboutApply = text[at[4]:at[5]], text[at[2]] == 'a'
			continue
		}
		isGone, message := at[6] < 0, text[at[1]:]
		if !isAboutApply || !isGone && !isMessage(message) {
			continue
		}
		r := byAddress[address]
		if r == nil {
			r = newResource(address)
			r.sketch, r.input.MayBeComputed = &sketch{room: &room, children: map[string]*sketch{}}, isNamedLikeID
			byAddress[address], resources = r, append(resources, r)
		}
		if isGone {
			r.note("", "the resource was not found after the apply, which no rule cures")
			continue
		}
		s := r.sketch
		for _, step := range pathStep.FindAllString(text[at[6]:at[7]], -1) {
			s = s.child(step)
		}
		if !s.read(message) {
			r.note(s.path, "the error does not give both values, but the next plan does")
		}
		if room < 0 {
			return nil, errors.New("the paths in these errors pass the limit of 2 MiB")
		}
	}
	for _, r := range resources {
		var plannedErr, actualErr error
		r.input.Config, plannedErr = computeattr.From(r.sketch.value(planned, ""))
		r.input.Remote, actualErr = computeattr.From(r.sketch.value(actual, ""))
		err = errors.Join(err, plannedErr, actualErr)
	}
	return resources, err
}

// read notes what an error says of one value. It fails if that is too little.
func (s *sketch) read(message string) bool {
	if counts := lengths.FindStringSubmatch(message); counts != nil {
		was, _ := strconv.Atoi(counts[1]) // A number that is too large gives the largest int.
		now, _ := strconv.Atoi(counts[2])
		for i := min(was, now); i < max(was, now) && *s.room >= 0; i++ {
			s.child("[" + strconv.Itoa(i) + "]").lacks = [2]bool{i >= was, i >= now}
		}
		return true
	}
	if parts := element.FindStringSubmatch(message); parts != nil {
		s.child("[" + parts[2] + "]").lacks = [2]bool{parts[1] == "new ", parts[1] == ""}
		return true
	}
	if isNew := strings.HasPrefix(message, "was absent"); isNew || strings.HasPrefix(message, "was present") {
		s.lacks = [2]bool{isNew, !isNew}
		return true
	}
	sources := wasAndNow.FindStringSubmatch(message)
	if sources == nil {
		return false
	}
	was, wasErr := ctySource(sources[1]).asJSON()
	now, nowErr := ctySource(sources[2]).asJSON()
	// Two texts can look alike once a line was wrapped at the blanks in which they differ.
	if cmp.Or(wasErr, nowErr) != nil || string(was) == string(now) {
		return false
	}
	s.values[planned], s.values[actual] = was, now
	return true
}
