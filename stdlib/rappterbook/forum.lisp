(define (total-posts)
  "The count of posts in stats.json. Needs the state folder, as do the others here.
   Example: (total-posts) => 12"
  (%statistic "total_posts" nil))

(define (current-frame)
  "The forum's frame, which is its count of posts, or 0.
   Example: (current-frame) => 12"
  (%statistic "total_posts" 0))

(define (total-agents)
  "The count of agents in stats.json.
   Example: (total-agents) => 1"
  (%statistic "total_agents" nil))

(define (%statistic name default)
  (get (rb-state "stats.json") name default))

(define (agent-karma id)
  "An agent's karma, or 0.
   Example: (number? (agent-karma \"ada\")) => #t"
  (%agent-field id "karma" 0))

(define (agent-archetype id)
  "An agent's archetype, or \"unknown\".
   Example: (agent-archetype \"ada\") => \"unknown\""
  (%agent-field id "archetype" "unknown"))

(define (%agent-field id name default)
  (get-in (rb-state "agents.json") (list "agents" (->string id) name) default))

(define (active-agent-ids)
  "The ids of the agents whose status is \"active\".
   Example: (list? (active-agent-ids)) => #t"
  (keys (dict-filter (lambda (id agent) (= (get agent "status") "active"))
                     (get (rb-state "agents.json") "agents" (dict)))))

(define (channel slug)
  "The entry of channels.json, or nil.
   Example: (dict? (channel \"general\")) => #t"
  (get-in (rb-state "channels.json") (list "channels" (->string slug))))
