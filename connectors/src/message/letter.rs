//! A message for people.

pub struct Letter<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub link: Option<String>,
}
