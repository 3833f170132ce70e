//! A router that can say what it serves.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::Method;
use loadgate_core::limits;
use loadgate_gate::Service;

#[derive(Default)]
pub(super) struct Routes {
    pub router: Router<Service>,
    pub listed: Vec<(Method, String)>,
}

impl Routes {
    pub fn get<T: 'static>(self, path: &str, handler: impl axum::handler::Handler<T, Service>) -> Self {
        self.add(Method::GET, path, axum::routing::get(handler))
    }

    pub fn post<T: 'static>(self, path: &str, handler: impl axum::handler::Handler<T, Service>) -> Self {
        self.add(Method::POST, path, axum::routing::post(handler))
    }

    /// A post that carries a file.
    pub fn upload<T: 'static>(self, path: &str, handler: impl axum::handler::Handler<T, Service>) -> Self {
        self.add(
            Method::POST,
            path,
            axum::routing::post(handler)
                .layer(DefaultBodyLimit::max(limits::get().arrival_bytes + limits::get().form_bytes)),
        )
    }

    fn add(mut self, method: Method, path: &str, route: axum::routing::MethodRouter<Service>) -> Self {
        self.listed.push((method, path.to_owned()));
        Self { router: self.router.route(path, route), listed: self.listed }
    }
}
