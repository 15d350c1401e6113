package yamledit

// Verdicts returns what the excerpt and the whole text say of d's edits, after
// spoil has had its way with the text of each splice.
func (d *Doc) Verdicts(spoil func(string) string) (excerpt, whole bool) {
	s := newSplicer(d)
	for i := range s.splices {
		s.splices[i].text = spoil(s.splices[i].text)
	}
	text, ok := apply(d.text, s.splices)
	if ok {
		_, whole = d.verify(text, nil)
	}
	return ok && d.verifyExcerpt(s), whole
}
