//! Macros that add the serialization derives to the types exchanged with the shim.

/// Declares types that the shim sends. Enums are externally tagged, so that they deserialize without buffering.
macro_rules! incoming {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, serde::Deserialize)]
        #[cfg_attr(feature = "generate", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )+};
}

pub(crate) use incoming;

/// Declares types that the shim receives.
macro_rules! outgoing {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(feature = "generate", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )+};
}
pub(crate) use outgoing;
