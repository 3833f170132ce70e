use super::prelude::*;

pub struct ErrorPage {
    pub title: String,
    pub detail: String,
}

impl Page for ErrorPage {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        view! {
            <div class="empty">
                <h1>{self.title}</h1>
                <p class="said">{self.detail}</p>
                <p>"Your browser's Back button returns to what you typed. Or "<a href="/">"go to the first page"</a>"."</p>
            </div>
        }
    }
}
