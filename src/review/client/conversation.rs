//! A completed conversation with the advisor, which a second round can continue. Both DeepSeek and Anthropic serve a
//! request from their cache only if it extends a previous request.

use crate::config::Config;
use crate::protocol::{ModelCall, ModelMessage};
use crate::redact::{RedactedText, Redactor};
use crate::review::prompt::SentContent;

pub(crate) struct Conversation {
    /// The last request, with the advisor's reply appended.
    pub(super) call: ModelCall,
    pub(super) sent_content: SentContent,
    /// The settings under which the content of `call` was collected.
    pub(super) config: Config,
}

impl Conversation {
    fn iter_sent_texts(&self) -> impl Iterator<Item = &RedactedText> {
        self.call.messages.iter().filter_map(|turn| match turn {
            ModelMessage::User { text } | ModelMessage::Tool { text, .. } => Some(text),
            ModelMessage::Assistant { .. } => None,
        })
    }

    /// Returns whether this conversation can be resent as the prefix of `call`. The route, the system prompt and
    /// `config` must be unchanged, and no sent text may contain a secret that `redactor` has detected since.
    pub(super) fn can_precede_call(&self, call: &ModelCall, config: &Config, redactor: &Redactor) -> bool {
        self.call.route == call.route
            && self.call.system == call.system
            && self.config == *config
            && self.iter_sent_texts().all(|text| redactor.redact_known_secrets(text.clone()) == *text)
    }
}
