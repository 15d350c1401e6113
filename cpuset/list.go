package cpuset

// ListPattern is the schema pattern of a [List]: numbers and ranges with commas
// between them, which is the one spelling that every reader takes.
const ListPattern = `^((0|[1-9][0-9]{0,4})(-(0|[1-9][0-9]{0,4}))?(,(0|[1-9][0-9]{0,4})(-(0|[1-9][0-9]{0,4}))?)*)?$`

// A List is a CPU list as its author wrote it, for a field of a custom resource.
// Unlike a [Set] it keeps its spelling, so an update does not rewrite the field,
// and any string decodes, so one bad object does not stop an informer. To make
// one, write List(set.String()).
//
// +kubebuilder:validation:Pattern=`^((0|[1-9][0-9]{0,4})(-(0|[1-9][0-9]{0,4}))?(,(0|[1-9][0-9]{0,4})(-(0|[1-9][0-9]{0,4}))?)*)?$`
type List string

// Parse reads l as [Parse] does. It can fail for a List that matches
// [ListPattern], such as 3-1.
func (l List) Parse() (Set, error) { return Parse(string(l)) }
