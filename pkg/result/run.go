package result

// Run says which run was judged, and by what. An empty field is unknown.
type Run struct {
	// ID comes from the input's content. It is the same for a replay, and for the
	// same files gzipped, archived or renamed.
	ID string `json:"id,omitempty"`
	// Name and URL are those of the CI job, or what the user gave. They are outside
	// text: make a link of the URL only if its scheme is http or https.
	Name string `json:"name,omitempty"`
	URL  string `json:"url,omitempty"`
	// ClusterID is the ClusterVersion's spec.clusterID.
	ClusterID string `json:"clusterID,omitempty"`
	// Tool is the version of upgrade-monitor that judged the run.
	Tool string `json:"tool,omitempty"`
	// Policy is "default", "strict", or the name of the policy file.
	Policy string `json:"policy,omitempty"`
}
