//! Runs the built-in secret detectors. One pass finds the anchors, which are literals that can indicate a secret. The
//! detector of each anchor then reads a bounded range around it.

use std::sync::LazyLock;

use super::prefilter::Prefilter;
use super::secret_match::SecretMatch;
use super::text_context::TextContext;
use super::{high_entropy, known_formats, labeled_values, labels, secret_file_values, secret_files};

/// An anchor within this distance of the end of a match is still processed, because it may belong to the next secret.
const MATCH_END_MARGIN_BYTES: usize = 64;

#[derive(Clone, Copy)]
enum Detector {
    /// Contains an index into `VENDOR_KEYS`.
    VendorKey(usize),
    /// Contains an index into `PASSWORD_FLAGS`.
    PasswordFlag(usize),
    Label,
    BotToken,
    PrivateKey,
    UrlCredential,
    AuthorizationToken,
    PipedPassword,
    Cookie,
    SecretFileListing,
}

#[derive(Clone, Copy)]
struct Anchor {
    literal: &'static [u8],
    detector: Detector,
}

struct AnchorTable {
    prefilter: Prefilter<3, 1>,
    /// Indexed by the lowercased first byte of the literal.
    buckets: Vec<Vec<Anchor>>,
}

struct AnchorMatch {
    start: usize,
    end: usize,
    detector: Detector,
}

static ANCHOR_TABLE: LazyLock<AnchorTable> = LazyLock::new(|| {
    let vendor_prefixes = known_formats::VENDOR_KEYS
        .iter()
        .enumerate()
        .map(|(index, &(prefix, ..))| (prefix, Detector::VendorKey(index)));
    let programs = known_formats::PASSWORD_FLAGS
        .iter()
        .enumerate()
        .map(|(index, &(program, _))| (program, Detector::PasswordFlag(index)));
    let format_markers = [
        (":AA", Detector::BotToken),
        ("PRIVATE KEY-----", Detector::PrivateKey),
        ("PRIVATE KEY BLOCK-----", Detector::PrivateKey),
        ("://", Detector::UrlCredential),
        ("Bearer ", Detector::AuthorizationToken),
        ("Basic ", Detector::AuthorizationToken),
        ("-S ", Detector::PipedPassword),
        ("-stdin", Detector::PipedPassword),
        ("Cookie", Detector::Cookie),
    ];
    let label_stems = labels::LABEL_STEMS.iter().map(|stem| (*stem, Detector::Label));
    let path_fragments = secret_files::PATH_FRAGMENTS.iter().map(|fragment| (*fragment, Detector::SecretFileListing));
    let mut table = AnchorTable { prefilter: Prefilter::default(), buckets: vec![Vec::new(); 256] };
    for (literal, detector) in
        vendor_prefixes.chain(programs).chain(format_markers).chain(label_stems).chain(path_fragments)
    {
        let literal = literal.as_bytes();
        table.prefilter.add_needle(literal);
        table.buckets[usize::from(literal[0].to_ascii_lowercase())].push(Anchor { literal, detector });
    }
    table
});

/// Returns the case-insensitive occurrences of all anchors in `text`, ordered by start offset.
fn find_anchors(text: &[u8]) -> Vec<AnchorMatch> {
    let AnchorTable { prefilter, buckets } = &*ANCHOR_TABLE;
    let mut anchor_matches = Vec::new();
    prefilter.visit_candidates(text, &mut |start| {
        for &Anchor { literal, detector } in &buckets[usize::from(text[start].to_ascii_lowercase())] {
            let end = start + literal.len();
            let is_last_byte_equal = end <= text.len() && text[end - 1] | 0x20 == literal[literal.len() - 1] | 0x20;
            if is_last_byte_equal && text[start..end].eq_ignore_ascii_case(literal) {
                anchor_matches.push(AnchorMatch { start, end, detector });
            }
        }
    });
    anchor_matches
}

/// Appends to `matches` the secrets that the built-in detectors find in `text`.
pub(super) fn find_secrets(text: &str, context: TextContext, matches: &mut Vec<SecretMatch>) {
    // These three keep the scan linear: a long secret, a cookie header or a file listing is read once, however many
    // anchors it contains. An anchor before `matched_range` is still processed, as it may belong to another secret.
    let mut matched_range = 0..0;
    let mut cookie_header_end = 0;
    let mut listing_end = 0;
    for AnchorMatch { start, end, detector } in find_anchors(text.as_bytes()) {
        if matched_range.start <= start && start + MATCH_END_MARGIN_BYTES < matched_range.end {
            continue;
        }
        let previous_count = matches.len();
        match detector {
            Detector::VendorKey(index) => matches.extend(known_formats::find_vendor_key(text, start, index)),
            Detector::PasswordFlag(index) => matches.extend(known_formats::find_flag_password(text, start, index)),
            Detector::Label => matches.extend(labeled_values::find_labeled_secret(text, start..end, context)),
            Detector::BotToken => matches.extend(known_formats::find_two_part_key(text, start)),
            Detector::PrivateKey => known_formats::find_private_key(text, end, matched_range.end.min(start), matches),
            Detector::UrlCredential => matches.extend(known_formats::find_url_credential(text, end)),
            Detector::AuthorizationToken => matches.extend(known_formats::find_authorization_token(text, end)),
            Detector::PipedPassword => matches.extend(known_formats::find_piped_password(text, end)),
            Detector::Cookie if start >= cookie_header_end => {
                cookie_header_end = known_formats::find_cookie_values(text, end, matches);
            }
            Detector::SecretFileListing if start >= listing_end => {
                listing_end = secret_file_values::find_listed_values(text, start, matches);
            }
            Detector::Cookie | Detector::SecretFileListing => {}
        }
        // The matches of a private key are contiguous. Those of a header or a listing have other text between them.
        let new_matches = &matches[previous_count..];
        let first_contiguous =
            if matches!(detector, Detector::PrivateKey) { new_matches.first() } else { new_matches.last() };
        if let Some(first) = first_contiguous
            && let Some(last) = new_matches.last()
            && last.range.end > matched_range.end
        {
            matched_range = first.range.start..last.range.end;
        }
    }
    high_entropy::find_high_entropy_strings(text, matches);
    if context == TextContext::Sensitive {
        secret_file_values::find_sensitive_values(text, matches);
    }
    let bytes = text.as_bytes();
    let dot_offsets =
        memchr::memchr_iter(b'.', bytes).filter(|&offset| offset >= 32 && bytes[offset - 32].is_ascii_hexdigit());
    matches.extend(dot_offsets.filter_map(|offset| known_formats::find_two_part_key(text, offset)));
}
