void kept(void)
{
}

void dropped(void)
{
}
