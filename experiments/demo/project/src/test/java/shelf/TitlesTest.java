package shelf;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TitlesTest {
    @Test
    public void caseIsIgnored() {
        assertEquals("emma", Titles.sortKey(" EMMA "));
    }

    @Test
    public void leadingArticleIsDropped() {
        assertEquals("time machine", Titles.sortKey("The Time Machine"));
    }

    @Test
    public void wordThatStartsLikeAnArticleIsKept() {
        assertEquals("theory of colours", Titles.sortKey("Theory of Colours"));
        assertEquals("anna karenina", Titles.sortKey("Anna Karenina"));
    }
}
