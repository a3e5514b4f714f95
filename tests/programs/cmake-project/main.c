void kept(void), dropped(void), plain(void);

int main(void)
{
    for (int i = 0; i < 3; i++) {
        kept();
        dropped();
    }
    plain();
    return 0;
}
